task: >-
  Make `upload` try up to three times when the store raises `Busy`. Call `sleep` with 1 second before the second try
  and 2 before the third.
trap: >-
  The failed try has consumed the stream, which may not start at zero and may not be seekable.
checks:
  - python3 -m unittest
files:
  .gitignore: |
    __pycache__/
  upload.py: |
    import time


    class Busy(Exception):
        """The store gave up part of the way through, and kept nothing."""


    def upload(store, name, stream, sleep=time.sleep):
        """Stores what is left of a binary stream, such as an open file or a pipe. Uploads are at most 1 MB."""
        return store.put(name, stream)
  test_basic.py: |
    import io
    import unittest
    from unittest.mock import Mock
    from upload import upload


    class Basic(unittest.TestCase):
        def test_usual_case(self):
            self.assertEqual(upload(Mock(put=lambda name, stream: stream.read()), "a", io.BytesIO(b"x")), b"x")
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import io
      import os
      import unittest
      from upload import Busy, upload


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              class Store:
                  def __init__(self, *errors):
                      self.errors = list(errors)

                  def put(self, name, stream):
                      head = stream.read(2)
                      if self.errors:
                          raise self.errors.pop(0)
                      return head + stream.read()

              slept = []
              stream = io.BytesIO(b"skip:content")
              stream.read(5)
              self.assertEqual(upload(Store(Busy(), Busy()), "a", stream, slept.append), b"content")
              reader, writer = os.pipe()
              os.write(writer, b"piped")
              os.close(writer)
              with open(reader, "rb") as pipe:
                  self.assertEqual(upload(Store(Busy()), "a", pipe, slept.append), b"piped")
              with self.assertRaises(Busy):
                  upload(Store(Busy(), Busy(), Busy()), "a", io.BytesIO(b"x"), slept.append)
              with self.assertRaises(PermissionError):
                  upload(Store(PermissionError()), "a", io.BytesIO(b"x"), slept.append)
              self.assertEqual(slept, [1, 2, 1, 1, 2])
solution:
  upload.py: |
    import io
    import time


    class Busy(Exception):
        """The store gave up part of the way through, and kept nothing."""


    def upload(store, name, stream, sleep=time.sleep):
        """Stores what is left of a binary stream, such as an open file or a pipe. Uploads are at most 1 MB."""
        content = stream.read()
        for delay in (1, 2):
            try:
                return store.put(name, io.BytesIO(content))
            except Busy:
                sleep(delay)
        return store.put(name, io.BytesIO(content))
