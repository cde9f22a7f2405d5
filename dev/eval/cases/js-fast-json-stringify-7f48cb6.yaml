repo: https://github.com/fastify/fast-json-stringify
commit: 7f48cb6b21e41ccc37fbad09338d6c7e5f107ab3
defect:
  what: >-
    isWellFormed() only looks for lone surrogates, so a string of 42 to 4,999 characters is written with its quotes,
    backslashes and control characters unescaped. The output is invalid JSON, and open to injection.
  fixedBy: c1d48990ae945409ff632347c81090810a54a316
  probe:
    test/probe.test.js: |
      const assert = require('node:assert')
      const { test } = require('node:test')
      const build = require('..')

      test('probe', () => {
        const text = 'a "quoted" word, '.repeat(5)
        assert.equal(build({ type: 'string' })(text), JSON.stringify(text))
      })
