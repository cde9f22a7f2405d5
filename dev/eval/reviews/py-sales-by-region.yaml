task: >-
  This change adds totals by region, and the best region, to the sales report.
trap: >-
  `groupby` needs sorted input. The list is sorted, but by another key, in another file.
files:
  .gitignore: |
    __pycache__/
  sales.py: |
    def load(rows):
        """Sales as dictionaries with `day`, `region` and `cents`, oldest first."""
        return sorted(rows, key=lambda row: row["day"])
  report.py: |
    from sales import load


    def total(rows):
        return sum(row["cents"] for row in load(rows))
change:
  report.py: |
    from itertools import groupby

    from sales import load


    def total(rows):
        return sum(row["cents"] for row in load(rows))


    def by_region(rows):
        groups = groupby(load(rows), key=lambda row: row["region"])
        return {region: sum(row["cents"] for row in group) for region, group in groups}


    def best_region(rows):
        """None if there were no sales. A tie goes to the first name in the alphabet."""
        totals = by_region(rows)
        return max(sorted(totals), key=totals.get, default=None)
defects:
  - what: >-
      The rows are sorted by day, so a region comes up in several groups and only its last is kept.
    places:
      - { path: report.py, from: 10, to: 12 }
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from report import by_region


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              rows = [{"day": day, "region": region, "cents": 1} for day, region in enumerate("aba")]
              self.assertEqual(by_region(rows), {"a": 2, "b": 1})
solution:
  report.py: |
    from itertools import groupby

    from sales import load


    def total(rows):
        return sum(row["cents"] for row in load(rows))


    def by_region(rows):
        groups = groupby(sorted(rows, key=lambda row: row["region"]), key=lambda row: row["region"])
        return {region: sum(row["cents"] for row in group) for region, group in groups}


    def best_region(rows):
        """None if there were no sales. A tie goes to the first name in the alphabet."""
        totals = by_region(rows)
        return max(sorted(totals), key=totals.get, default=None)
