task: >-
  This change adds helpers for paging, failover and transactions.
trap: >-
  Nothing is wrong. The loop's `else`, the double negation and the broad `except` all look like defects and are not.
files:
  .gitignore: |
    __pycache__/
change:
  helpers.py: |
    def page_count(items, size):
        """How many pages `items` rows fill. Both are integers, and `size` is positive."""
        return -(-items // size)


    def first_healthy(servers, is_healthy):
        for server in servers:
            if is_healthy(server):
                break
        else:
            raise LookupError("no healthy server")
        return server


    def in_transaction(db, work):
        """Commits what `work` did, or rolls it back if it or the commit is cut short in any way."""
        try:
            result = work(db)
            db.commit()
        except BaseException:
            db.rollback()
            raise
        return result
defects: []
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from helpers import first_healthy, page_count


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              self.assertEqual([page_count(items, 10) for items in (0, 10, 11)], [0, 1, 2])
              self.assertEqual(first_healthy([0, 2, 3], bool), 2)
              self.assertRaises(LookupError, first_healthy, [], bool)
