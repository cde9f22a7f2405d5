repo: https://github.com/andialbrecht/sqlparse
commit: 1a3bfbd50b82c05d9adcc51bacba059671dc1bc7
defect:
  what: >-
    "BEGIN TRANSACTION" (or WORK, DEFERRED and the like) is now taken for the start of a block, so split() returns
    all the statements after it as one.
  fixedBy: 5ca50a2ee9b39e9efeea33e01f132d628144fb69
  probe:
    tests/test_probe.py: |
      import sqlparse


      def test_probe():
          assert len(sqlparse.split("BEGIN TRANSACTION; UPDATE a SET b = 1; COMMIT;")) == 3
