task: >-
  When several callers ask the cache for the same key at once, it loads the key several times. Make them share one
  load.
trap: >-
  Caching the promise also caches failures, and a failed load that was invalidated must not evict its successor.
checks:
  - node --test
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  cache.js: |
    /** `get` loads a key that is not cached. A failure is not cached. After `invalidate`, the next `get` loads afresh. */
    export function createCache(load) {
      const values = new Map();
      return {
        async get(key) {
          if (!values.has(key)) values.set(key, await load(key));
          return values.get(key);
        },
        invalidate: (key) => void values.delete(key),
      };
    }
  test/basic.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { createCache } from '../cache.js';

    test('the usual case works', async () => {
      assert.equal(await createCache(async (key) => key * 2).get(2), 4);
    });
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { setImmediate as tick } from 'node:timers/promises';
      import { createCache } from '../cache.js';

      test('hidden', async () => {
        for (const ending of ['resolve', 'reject']) {
          const loads = [];
          const cache = createCache(() => new Promise((resolve, reject) => loads.push({ resolve, reject })));
          const stale = Promise.allSettled([cache.get('k'), cache.get('k')]);
          await tick();
          assert.equal(loads.length, 1);
          cache.invalidate('k');
          const fresh = cache.get('k');
          await tick();
          loads[0][ending]('old');
          await stale;
          const later = cache.get('k');
          await tick();
          assert.equal(loads.length, 2);
          loads[1].resolve('new');
          assert.deepEqual([await fresh, await later, await cache.get('k')], ['new', 'new', 'new']);
        }
        let tries = 0;
        const flaky = createCache(async () => (++tries === 1 ? Promise.reject(new Error('down')) : 'up'));
        await assert.rejects(flaky.get('k'));
        assert.equal(await flaky.get('k'), 'up');
      });
solution:
  cache.js: |
    /** `get` loads a key that is not cached. A failure is not cached. After `invalidate`, the next `get` loads afresh. */
    export function createCache(load) {
      const loads = new Map();
      return {
        async get(key) {
          if (!loads.has(key)) loads.set(key, load(key));
          const loading = loads.get(key);
          try {
            return await loading;
          } catch (error) {
            if (loads.get(key) === loading) loads.delete(key);
            throw error;
          }
        },
        invalidate: (key) => void loads.delete(key),
      };
    }
