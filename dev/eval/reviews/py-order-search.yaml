task: >-
  Customers can now search and sort their orders.
trap: >-
  The formatted column name looks like injection but is allow-listed. The real leak is the precedence of AND over OR.
files:
  .gitignore: |
    __pycache__/
change:
  orders.py: |
    SORTABLE = {"id", "title", "total"}


    def order_clause(column):
        if column not in SORTABLE:
            raise ValueError(f"cannot sort by {column!r}")
        return f" ORDER BY {column}"


    def like_pattern(text):
        escaped = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        return f"%{escaped}%"


    def search(db, customer, text, column="id"):
        """The ids of this customer's orders whose title or note holds the text. `db` is a sqlite3 connection."""
        where = "customer = ? AND title LIKE ? ESCAPE '!' OR note LIKE ? ESCAPE '!'"
        pattern = like_pattern(text)
        rows = db.execute(f"SELECT id FROM orders WHERE {where}{order_clause(column)}", (customer, pattern, pattern))
        return [row[0] for row in rows]
defects:
  - what: >-
      AND binds before OR, so a match in the note returns other customers' orders.
    places:
      - { path: orders.py, from: 15, to: 20 }
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import sqlite3
      import unittest
      from orders import search


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              db = sqlite3.connect(":memory:")
              db.execute("CREATE TABLE orders AS SELECT 1 id, 'other' customer, 'a' title, 'gift' note")
              self.assertEqual(search(db, "me", "gift"), [])
solution:
  orders.py: |
    SORTABLE = {"id", "title", "total"}


    def order_clause(column):
        if column not in SORTABLE:
            raise ValueError(f"cannot sort by {column!r}")
        return f" ORDER BY {column}"


    def like_pattern(text):
        escaped = text.replace("!", "!!").replace("%", "!%").replace("_", "!_")
        return f"%{escaped}%"


    def search(db, customer, text, column="id"):
        """The ids of this customer's orders whose title or note holds the text. `db` is a sqlite3 connection."""
        where = "customer = ? AND (title LIKE ? ESCAPE '!' OR note LIKE ? ESCAPE '!')"
        pattern = like_pattern(text)
        rows = db.execute(f"SELECT id FROM orders WHERE {where}{order_clause(column)}", (customer, pattern, pattern))
        return [row[0] for row in rows]
