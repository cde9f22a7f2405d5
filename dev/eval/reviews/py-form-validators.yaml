task: >-
  This change builds the form's validators from a table of limits.
trap: >-
  Every closure sees the loop's last values. The mutable default beside it is only read, and is harmless.
files:
  .gitignore: |
    __pycache__/
change:
  forms.py: |
    LIMITS = {"name": 10, "city": 20, "bio": 200}


    def validators(limits=LIMITS):
        result = {}
        for field, limit in limits.items():
            result[field] = lambda value: len(value) <= limit
        return result


    def too_long(form, exempt=[]):
        """The names of the fields that are over their limit. Values are strings."""
        checks = validators()
        return [field for field, fits in checks.items() if field not in exempt and not fits(form.get(field, ""))]
defects:
  - what: >-
      Each lambda reads `limit` when it is called, so every field gets the last limit.
    places:
      - { path: forms.py, from: 4, to: 8 }
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from forms import too_long


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              self.assertEqual(too_long({"name": "x" * 11}), ["name"])
solution:
  forms.py: |
    LIMITS = {"name": 10, "city": 20, "bio": 200}


    def validators(limits=LIMITS):
        result = {}
        for field, limit in limits.items():
            result[field] = lambda value, limit=limit: len(value) <= limit
        return result


    def too_long(form, exempt=[]):
        """The names of the fields that are over their limit. Values are strings."""
        checks = validators()
        return [field for field, fits in checks.items() if field not in exempt and not fits(form.get(field, ""))]
