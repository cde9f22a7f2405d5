task: >-
  Looking up a role's permissions is slow, so this change caches it. Roles do not change while the program runs.
trap: >-
  The cache is one correct-looking line. An unchanged caller adds to the set that it returns.
files:
  .gitignore: |
    __pycache__/
  roles.py: |
    ROLES = {"viewer": (None, ["read"]), "editor": ("viewer", ["write"]), "admin": ("editor", ["delete"])}


    def role_permissions(role):
        parent, own = ROLES[role]
        return set(own) | (role_permissions(parent) if parent else set())


    def role_names():
        return sorted(ROLES)
  users.py: |
    from roles import role_permissions


    def permissions_of(user):
        permissions = role_permissions(user["role"])
        permissions.update(user.get("grants", []))
        return permissions


    def may(user, action):
        return action in permissions_of(user)
change:
  roles.py: |
    from functools import lru_cache

    ROLES = {"viewer": (None, ["read"]), "editor": ("viewer", ["write"]), "admin": ("editor", ["delete"])}


    @lru_cache(maxsize=None)
    def role_permissions(role):
        parent, own = ROLES[role]
        return set(own) | (role_permissions(parent) if parent else set())


    def role_names():
        return sorted(ROLES)
defects:
  - what: >-
      The cached set is shared, and `permissions_of` adds one user's grants to it, so the whole role gains them.
    places:
      - { path: roles.py, from: 6, to: 9 }
      - { path: users.py, from: 4, to: 7 }
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from users import may


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              may({"role": "viewer", "grants": ["delete"]}, "read")
              self.assertFalse(may({"role": "viewer"}, "delete"))
solution:
  roles.py: |
    from functools import lru_cache

    ROLES = {"viewer": (None, ["read"]), "editor": ("viewer", ["write"]), "admin": ("editor", ["delete"])}


    def role_permissions(role):
        parent, own = ROLES[role]
        return set(own) | (role_permissions(parent) if parent else set())


    def role_names():
        return sorted(ROLES)
