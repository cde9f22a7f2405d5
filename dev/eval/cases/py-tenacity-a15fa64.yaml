repo: https://github.com/jd/tenacity
commit: a15fa645326ef776dbef81ee13e3833cd14bdced
defect:
  what: >-
    The attribute retry of a decorated function is now the function itself and not the Retrying object, so reading
    or patching its stop, wait or sleep no longer works.
  fixedBy: 31fe2d0cf2505bffd0cf1ffda8c7e30450ce709f
  probe:
    tests/test_probe.py: |
      from tenacity import Retrying, retry


      def test_probe():
          assert isinstance(retry(lambda: None).retry, Retrying)
