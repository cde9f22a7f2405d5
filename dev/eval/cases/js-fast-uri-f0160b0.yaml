repo: https://github.com/fastify/fast-uri
commit: f0160b0e5c9936541ed9587b80fbb13f6552f5c4
defect:
  what: >-
    removeDotSegments treats a final "//" like "/.", so a path that ends in two slashes loses one, in normalize,
    resolve and serialize.
  fixedBy: 90f16537d4752b17f4676a30f508644fb25d5491
  probe:
    test/probe.test.js: |
      const test = require('tape')
      const { normalize } = require('..')

      test('probe', (t) => {
        t.equal(normalize('http://example.com/a//'), 'http://example.com/a//')
        t.end()
      })
