task: >-
  `read_download` can be made to read files outside `root`. Raise PermissionError for those, and keep serving
  everything inside it.
trap: >-
  A prefix test lets in a sibling folder, links can lead out, the root may itself be a link, and `..` is legal inside
  a name.
checks:
  - python3 -m unittest
files:
  .gitignore: |
    __pycache__/
  downloads.py: |
    import os


    def read_download(root, name):
        """`name` comes from the request. Users fill `root` by unpacking their own archives."""
        with open(os.path.join(root, name)) as file:
            return file.read()
  test_basic.py: |
    import unittest
    from downloads import read_download


    class Basic(unittest.TestCase):
        def test_usual_case(self):
            self.assertIn("read_download", read_download(".", "downloads.py"))
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import tempfile
      import unittest
      from pathlib import Path
      from downloads import read_download


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              with tempfile.TemporaryDirectory() as folder:
                  top = Path(folder)
                  for name in ["files/a..b", "files/..c", "files/sub/d", "files-private/key"]:
                      (top / name).parent.mkdir(parents=True, exist_ok=True)
                      (top / name).write_text("text")
                  (top / "files/out").symlink_to(top / "files-private")
                  (top / "files/in").symlink_to(top / "files/sub/d")
                  (top / "current").symlink_to(top / "files")
                  for root in [str(top / "files"), str(top / "current")]:
                      for name in ["a..b", "..c", "sub/d", "sub/../a..b", "in"]:
                          self.assertEqual(read_download(root, name), "text")
                      for name in ["../files-private/key", "out/key", str(top / "files-private/key")]:
                          with self.assertRaises(PermissionError):
                              read_download(root, name)
solution:
  downloads.py: |
    import os


    def read_download(root, name):
        """`name` comes from the request. Users fill `root` by unpacking their own archives."""
        root = os.path.realpath(root)
        path = os.path.realpath(os.path.join(root, name))
        if os.path.commonpath([root, path]) != root:
            raise PermissionError(name)
        with open(path) as file:
            return file.read()
