repo: https://github.com/scrapy/w3lib
commit: 8a0f269fd267e29a4b3154a8faaa7424e6e5022a
defect:
  what: >-
    The pattern for a meta tag must now reach ">" with no "<" before it, so get_meta_refresh misses a refresh in a
    tag that is left unclosed before the next tag, or that has "<" in an attribute.
  fixedBy: 9e26111140bae5d43724b489ff74a562128c0d6a
  probe:
    tests/test_probe.py: |
      from w3lib.html import get_meta_refresh


      def test_probe():
          page = '<meta http-equiv="refresh" content="2;url=/next"<title>Moved</title>'
          assert get_meta_refresh(page, "http://a.test") == (2, "http://a.test/next")
