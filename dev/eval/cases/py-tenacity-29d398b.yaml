repo: https://github.com/jd/tenacity
commit: 29d398bd21af492abeecd9fc9d33c48dc4d5fc08
defect:
  what: >-
    The new threshold takes the logarithm of max / multiplier, which can underflow to zero, so wait_exponential
    raises ValueError where it returned the maximum.
  fixedBy: c650fb45204635f07910948d5fc59a8c551ffdda
  probe:
    tests/test_probe.py: |
      from types import SimpleNamespace

      from tenacity import wait_exponential


      def test_probe():
          assert wait_exponential(multiplier=1e200, max=1e-200)(SimpleNamespace(attempt_number=1)) == 1e-200
