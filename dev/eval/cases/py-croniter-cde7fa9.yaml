repo: https://github.com/pallets-eco/croniter
commit: cde7fa9424f57e3fb338d81f9675bc9c88d898ac
defect:
  what: >-
    get_next no longer passes its start_time on, so the argument is ignored. get_prev, all_next and all_prev do not
    honour theirs either.
  fixedBy: 02fa0fc9e42b4c78b328c0937eb2224711cb5b70
  probe:
    src/croniter/tests/test_probe.py: |
      from datetime import datetime

      from croniter import croniter


      def test_probe():
          daily = croniter("0 0 * * *", datetime(2020, 1, 1))
          assert daily.get_next(datetime, start_time=datetime(2022, 5, 5)) == datetime(2022, 5, 6)
