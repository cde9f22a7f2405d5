task: >-
  The importer now streams its rows, and reports how many it skipped.
trap: >-
  Turning a list into a generator is harmless where it is done; the second pass over it, further down, sees nothing.
files:
  .gitignore: |
    __pycache__/
  importer.py: |
    def parse(lines):
        return [line.rstrip("\r\n").split(",") for line in lines]


    def is_valid(row):
        return len(row) == 2 and row[1].isdecimal()


    def run(lines, save):
        rows = parse(lines)
        for row in filter(is_valid, rows):
            save(row[0], int(row[1]))
change:
  importer.py: |
    def parse(lines):
        return (line.rstrip("\r\n").split(",") for line in lines)


    def is_valid(row):
        return len(row) == 2 and row[1].isdecimal()


    def run(lines, save):
        rows = parse(lines)
        for row in filter(is_valid, rows):
            save(row[0], int(row[1]))
        return sum(1 for row in rows if not is_valid(row))


    def message(skipped):
        return f"{skipped} skipped" if skipped else "all imported"
defects:
  - what: >-
      The generator is spent after the loop, so the count of skipped rows is always 0.
    places:
      - { path: importer.py, from: 9, to: 13 }
      - { path: importer.py, from: 1, to: 2 }
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from importer import run


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              self.assertEqual(run(["a,1", "bad"], lambda *row: None), 1)
solution:
  importer.py: |
    def parse(lines):
        return (line.rstrip("\r\n").split(",") for line in lines)


    def is_valid(row):
        return len(row) == 2 and row[1].isdecimal()


    def run(lines, save):
        rows = parse(lines)
        skipped = 0
        for row in rows:
            if is_valid(row):
                save(row[0], int(row[1]))
            else:
                skipped += 1
        return skipped


    def message(skipped):
        return f"{skipped} skipped" if skipped else "all imported"
