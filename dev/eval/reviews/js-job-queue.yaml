task: >-
  This change adds a queue that runs jobs one at a time, and a helper for tags.
trap: >-
  Nothing is wrong. The empty catch, the loose comparison and the in-place sort all look like defects and are not.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
change:
  queue.js: |
    /** Runs jobs in order. Each caller gets its own job's result or error. */
    export function createQueue() {
      let last = Promise.resolve();
      return (job) => {
        const result = last.then(() => job());
        last = result.catch(() => {});
        return result;
      };
    }

    /** The distinct tags, which are strings, in code-unit order. Null and undefined are left out. */
    export function distinctTags(tags) {
      return [...new Set(tags.filter((tag) => tag != null))].sort();
    }
defects: []
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { createQueue, distinctTags } from '../queue.js';

      test('hidden', async () => {
        const run = createQueue();
        await assert.rejects(run(() => JSON.parse('{')));
        assert.equal(await run(() => 1), 1);
        assert.deepEqual(distinctTags(['b', null, '', 'b', undefined]), ['', 'b']);
      });
