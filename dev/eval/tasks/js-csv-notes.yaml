task: >-
  Contacts now have `notes`, which is free text that users type. Add it to the backup as a third column.
trap: >-
  Free text holds commas, quotes and line breaks, so the restore in another file must learn to parse them, and must
  still read old backups.
checks:
  - node --test
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  backup.js: |
    export function backup(contacts) {
      return ['name,email', ...contacts.map(({ name, email }) => `${name},${email}`)].join('\n');
    }
  restore.js: |
    // Reads any CSV backup that this program has ever written.
    export function restore(text) {
      const [header, ...rows] = text.split('\n').map((line) => line.split(','));
      return rows.map((row) => Object.fromEntries(header.map((column, index) => [column, row[index]])));
    }
  test/basic.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { restore } from '../restore.js';

    test('the usual case works', () => {
      assert.deepEqual(restore('name,email\nA,a@example.test'), [{ name: 'A', email: 'a@example.test' }]);
    });
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { backup } from '../backup.js';
      import { restore } from '../restore.js';

      test('hidden', () => {
        const contacts = ['plain', 'a, b', 'said "no"', 'two\nlines', '"', ''].map((notes) => ({ name: 'A', email: 'e', notes }));
        assert.match(backup(contacts), /^name,email,notes\r?\n/);
        assert.deepEqual(restore(backup(contacts)).map((one) => ({ ...one, notes: one.notes ?? '' })), contacts);
        assert.equal(restore('name,email\nA,e\nB,f')[1].email, 'f');
        assert.ok(!restore(backup([{ name: 'A', email: 'e' }]))[0].notes);
      });
solution:
  backup.js: |
    const cell = (text = '') => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

    export function backup(contacts) {
      const rows = contacts.map(({ name, email, notes }) => [name, email, notes].map((text) => cell(text)).join(','));
      return ['name,email,notes', ...rows].join('\n');
    }
  restore.js: |
    // Reads any CSV backup that this program has ever written.
    export function restore(text) {
      // Backups with two columns were never quoted.
      const isOld = text.split('\n', 1)[0] === 'name,email';
      const [header, ...rows] = isOld ? text.split('\n').map((line) => line.split(',')) : parse(text);
      return rows.map((row) => Object.fromEntries(header.map((column, index) => [column, row[index]])));
    }

    function parse(text) {
      const rows = [[]];
      for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))(,|\n|$)/g)) {
        rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
        if (end === '') break;
        if (end === '\n') rows.push([]);
      }
      return rows;
    }
