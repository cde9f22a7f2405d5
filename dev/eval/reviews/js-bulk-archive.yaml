task: >-
  This change archives many documents in one call.
trap: >-
  One missing `await` makes a permission check always pass, in code that reads naturally, and the helper is in a file
  that did not change.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  access.js: |
    export async function mayEdit(store, user, id) {
      return (await store.owner(id)) === user;
    }
  documents.js: |
    import { mayEdit } from './access.js';

    export async function archive(store, user, id) {
      if (!(await mayEdit(store, user, id))) throw new Error('Forbidden');
      await store.archive(id);
    }
change:
  documents.js: |
    import { mayEdit } from './access.js';

    export async function archive(store, user, id) {
      if (!(await mayEdit(store, user, id))) throw new Error('Forbidden');
      await store.archive(id);
    }

    function editable(store, user, ids) {
      return ids.filter((id) => mayEdit(store, user, id));
    }

    /** Archives those of the documents that the user may edit, and returns their ids. */
    export async function archiveAll(store, user, ids) {
      const allowed = await editable(store, user, [...new Set(ids)]);
      // The store takes one write at a time.
      for (const id of allowed) await store.archive(id);
      return allowed;
    }
defects:
  - what: >-
      `filter` gets promises, which are all truthy, so anyone can archive any document.
    places:
      - { path: documents.js, from: 8, to: 10 }
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { archiveAll } from '../documents.js';

      test('hidden', async () => {
        assert.deepEqual(await archiveAll({ owner: async (id) => id, archive() {} }, 'a', ['a', 'b']), ['a']);
      });
solution:
  documents.js: |
    import { mayEdit } from './access.js';

    export async function archive(store, user, id) {
      if (!(await mayEdit(store, user, id))) throw new Error('Forbidden');
      await store.archive(id);
    }

    function editable(store, user, ids) {
      return Promise.all(ids.map((id) => mayEdit(store, user, id))).then((may) => ids.filter((_, index) => may[index]));
    }

    /** Archives those of the documents that the user may edit, and returns their ids. */
    export async function archiveAll(store, user, ids) {
      const allowed = await editable(store, user, [...new Set(ids)]);
      // The store takes one write at a time.
      for (const id of allowed) await store.archive(id);
      return allowed;
    }
