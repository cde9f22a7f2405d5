repo: https://github.com/scrapy/w3lib
commit: ce6bc697c877a768c309f6623d822f7327ee4314
defect:
  what: >-
    parse_data_uri compares only the first four bytes of the scheme, so it accepts any scheme that begins with
    "data".
  fixedBy: d054881bd5a68a57f5bea8f78cdf0740a3bf428a
  probe:
    tests/test_probe.py: |
      import pytest

      from w3lib.url import parse_data_uri


      def test_probe():
          with pytest.raises(ValueError):
              parse_data_uri("dataset:,text")
