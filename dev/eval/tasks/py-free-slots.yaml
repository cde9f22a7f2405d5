task: >-
  Add `free_slots(meetings, start, end)` to agenda.py. It returns the longest stretches between `start` and `end` in
  which there is no meeting, in order, as `(start, end)` pairs.
trap: >-
  Meetings nest, reach past the window or have no length, and the caller's list must keep its order.
checks:
  - python3 -m unittest
files:
  .gitignore: |
    __pycache__/
  agenda.py: |
    """A meeting is (start, end) in minutes, with the end left out. A reminder is a meeting of no length, and takes no time.

    Lists of meetings are in the order of booking, which `last_booked` relies on.
    """


    def last_booked(meetings):
        return meetings[-1]
  test_basic.py: |
    import unittest
    from agenda import last_booked


    class Basic(unittest.TestCase):
        def test_usual_case(self):
            self.assertEqual(last_booked([(5, 6), (1, 2)]), (1, 2))
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from agenda import free_slots


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              meetings = [(50, 60), (10, 40), (20, 30), (40, 45)]
              self.assertEqual(free_slots(meetings, 0, 70), [(0, 10), (45, 50), (60, 70)])
              self.assertEqual(meetings[0], (50, 60))
              self.assertEqual(free_slots([(0, 5), (90, 95)], 10, 20), [(10, 20)])
              self.assertEqual(free_slots([(0, 12), (18, 95)], 10, 20), [(12, 18)])
              self.assertEqual(free_slots([(15, 15)], 10, 20), [(10, 20)])
              self.assertEqual(free_slots([(0, 30)], 10, 20), [])
              self.assertEqual(free_slots([], 10, 10), [])
solution:
  agenda.py: |
    """A meeting is (start, end) in minutes, with the end left out. A reminder is a meeting of no length, and takes no time.

    Lists of meetings are in the order of booking, which `last_booked` relies on.
    """


    def last_booked(meetings):
        return meetings[-1]


    def free_slots(meetings, start, end):
        slots = []
        for begins, ends in sorted(meetings):
            if begins == ends or begins >= end:
                continue
            if begins > start:
                slots.append((start, begins))
            start = max(start, ends)
        return slots + [(start, end)] if start < end else slots
