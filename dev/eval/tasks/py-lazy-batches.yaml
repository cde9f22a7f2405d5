task: >-
  `batches` runs out of memory on large exports. Make it take any iterable and produce its lists lazily.
trap: >-
  A caller in another file takes the result's length, and a generator would put off the documented check of `size`.
checks:
  - python3 -m unittest
files:
  .gitignore: |
    __pycache__/
  batching.py: |
    def batches(items, size):
        """Lists of `size` items; the last may be shorter. The call raises ValueError at once if size is below 1."""
        if size < 1:
            raise ValueError("size must be at least 1")
        items = list(items)
        return [items[start : start + size] for start in range(0, len(items), size)]
  export.py: |
    from batching import batches


    def export(rows, send):
        """Sends the rows, and returns the number of requests made."""
        parts = batches(rows, 100)
        for part in parts:
            send(part)
        return len(parts)
  test_basic.py: |
    import unittest
    from batching import batches


    class Basic(unittest.TestCase):
        def test_usual_case(self):
            self.assertEqual(list(batches([1, 2, 3], 2)), [[1, 2], [3]])
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from batching import batches
      from export import export


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              source = iter(range(1000))
              self.assertEqual(next(iter(batches(source, 3))), [0, 1, 2])
              self.assertLess(next(source), 5)
              self.assertEqual(list(batches([None, 0, None], 2)), [[None, 0], [None]])
              with self.assertRaises(ValueError):
                  batches([1], 0)
              rows, left = iter(range(250)), []
              self.assertEqual(export(rows, lambda part: left.append(rows.__length_hint__())), 3)
              self.assertGreater(left[0], 100)
              self.assertEqual(export([], left.append), 0)
solution:
  batching.py: |
    from itertools import islice


    def batches(items, size):
        """Lists of `size` items; the last may be shorter. The call raises ValueError at once if size is below 1."""
        if size < 1:
            raise ValueError("size must be at least 1")
        rest = iter(items)
        return iter(lambda: list(islice(rest, size)), [])
  export.py: |
    from batching import batches


    def export(rows, send):
        """Sends the rows, and returns the number of requests made."""
        requests = 0
        for part in batches(rows, 100):
            send(part)
            requests += 1
        return requests
