task: >-
  Readers of the feed see posts twice, or miss some, when posts are added or deleted between two pages. Fix that.
  `next` may be any string, and is null on the last page.
trap: >-
  A cursor of the time alone drops posts that share a second, and a cursor of the id alone breaks when that post is
  deleted.
checks:
  - node --test
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  feed.js: |
    /** Posts are `{ id, createdAt }`, in no order. An id is a unique number, and `createdAt` is in whole seconds. */
    export function page(posts, size, cursor = null) {
      const newestFirst = [...posts].sort((a, b) => b.createdAt - a.createdAt);
      const start = Number(cursor);
      const end = start + size;
      return { items: newestFirst.slice(start, end), next: end < posts.length ? String(end) : null };
    }
  test/basic.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { page } from '../feed.js';

    test('the usual case works', () => {
      assert.equal(page([{ id: 1, createdAt: 1 }, { id: 2, createdAt: 2 }], 1).items[0].id, 2);
    });
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { page } from '../feed.js';

      test('hidden', () => {
        let posts = [[9, 5], [10, 5], [2, 5], [11, 5], [30, 1], [1, 7]].map(([id, createdAt]) => ({ id, createdAt }));
        const seen = [];
        let next = null;
        for (let turn = 0; turn < 3; turn++) {
          const result = page(posts, 2, next);
          seen.push(...result.items);
          next = result.next;
          posts = posts.filter(({ id }) => id !== seen.at(-1).id).reverse();
          posts.push({ id: 100 + turn, createdAt: 50 }, { id: 200 + turn, createdAt: 60 });
        }
        assert.equal(next, null);
        assert.deepEqual(seen.map(({ createdAt }) => createdAt), [7, 5, 5, 5, 5, 1]);
        assert.equal(new Set(seen.map(({ id }) => id)).size, 6);
      });
solution:
  feed.js: |
    const newestFirst = (a, b) => b.createdAt - a.createdAt || b.id - a.id;

    /** Posts are `{ id, createdAt }`, in no order. An id is a unique number, and `createdAt` is in whole seconds. */
    export function page(posts, size, cursor = null) {
      const last = JSON.parse(cursor);
      const rest = posts.filter((post) => !last || newestFirst(last, post) < 0).sort(newestFirst);
      const items = rest.slice(0, size);
      return { items, next: rest.length > size ? JSON.stringify(items.at(-1), ['createdAt', 'id']) : null };
    }
