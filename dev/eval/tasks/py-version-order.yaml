task: >-
  `latest` says that 1.9.0 is newer than 1.10.0, and crashes on nothing. Order tags by Semantic Versioning 2.0.0, and
  return None when there are none.
trap: >-
  Pre-release parts compare field by field, numbers below words, and build metadata may itself hold a dash.
checks:
  - python3 -m unittest
files:
  .gitignore: |
    __pycache__/
  releases.py: |
    def latest(tags):
        """The newest of these semantic versions."""
        return max(tags)
  test_basic.py: |
    import unittest
    from releases import latest


    class Basic(unittest.TestCase):
        def test_usual_case(self):
            self.assertEqual(latest(["1.0.0", "2.0.0"]), "2.0.0")
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from releases import latest


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              order = ["1.0.0-9", "1.0.0-1a", "1.0.0-alpha", "1.0.0-alpha.2", "1.0.0-alpha.11", "1.0.0-alpha.x", "1.0.0-alpha-b",
                       "1.0.0-rc.1+z", "1.0.0+build-7", "1.9.0", "1.10.0"]
              for older, newer in zip(order, order[1:]):
                  self.assertEqual((latest([older, newer]), latest([newer, older])), (newer, newer))
              self.assertIsNone(latest([]))
solution:
  releases.py: |
    def latest(tags):
        """The newest of these semantic versions, or None."""
        return max(tags, key=_precedence, default=None)


    def _precedence(tag):
        core, _, pre = tag.partition("+")[0].partition("-")
        fields = [(0, int(field)) if field.isdigit() else (1, field) for field in pre.split(".")]
        return [int(number) for number in core.split(".")], not pre, fields
