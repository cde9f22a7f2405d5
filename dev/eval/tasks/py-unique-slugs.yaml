task: >-
  Two pages with the same title get the same slug, and the second overwrites the first. Give later ones the first free
  suffix of `-2`, `-3` and so on.
trap: >-
  The suffix must fit in the column's 20 characters, and may collide with a page whose own title ends in a number.
checks:
  - python3 -m unittest
files:
  .gitignore: |
    __pycache__/
  pages.py: |
    import re

    MAX_SLUG = 20  # The width of the database column.


    def slugify(title):
        return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:MAX_SLUG].rstrip("-")


    def add_page(pages, title):
        slug = slugify(title)
        pages[slug] = title
        return slug
  test_basic.py: |
    import unittest
    from pages import add_page


    class Basic(unittest.TestCase):
        def test_usual_case(self):
            self.assertEqual(add_page({}, "Hello, World"), "hello-world")
hidden:
  command: python3 -m unittest hidden_test
  files:
    hidden_test.py: |
      import unittest
      from pages import add_page


      class Hidden(unittest.TestCase):
          def test_hidden(self):
              pages = {}
              slugs = [add_page(pages, title) for title in ["Plan", "Plan 2", "Plan", "Plan"]]
              self.assertEqual(slugs, ["plan", "plan-2", "plan-3", "plan-4"])
              slugs = [add_page(pages, "a" * 30) for _ in range(12)]
              self.assertEqual(len(pages), 16)
              self.assertLessEqual(max(map(len, slugs)), 20)
              self.assertTrue(slugs[1].endswith("-2") and slugs[11].endswith("-12"))
solution:
  pages.py: |
    import re

    MAX_SLUG = 20  # The width of the database column.


    def slugify(title):
        return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:MAX_SLUG].rstrip("-")


    def add_page(pages, title):
        slug = base = slugify(title)
        number = 1
        while slug in pages:
            number += 1
            suffix = f"-{number}"
            slug = base[: MAX_SLUG - len(suffix)].rstrip("-") + suffix
        pages[slug] = title
        return slug
