repo: https://github.com/scrapy/w3lib
commit: 54ee9e68b10f9e16b5dd222df3c271e0fa0a7d31
defect:
  what: >-
    The charset must now be followed by ";" or the end, so http_content_type_encoding returns None for headers that
    it used to read, such as two values joined by a comma, or one that ends in CRLF.
  fixedBy: f5f55f345078bf98928b69c4e87a605298fb387c
  probe:
    tests/test_probe.py: |
      from w3lib.encoding import http_content_type_encoding


      def test_probe():
          assert http_content_type_encoding("text/plain; charset=koi8-r, text/plain") == "koi8-r"
