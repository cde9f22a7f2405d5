task: >-
  After signing in, users now go back to the page that they came from.
trap: >-
  The check refuses `//host`, which makes it look complete, but browsers read a backslash as a slash.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
change:
  redirect.js: |
    const HOME = '/dashboard';

    export function loginUrl(currentPath) {
      return `/login?${new URLSearchParams({ next: currentPath })}`;
    }

    /** Only paths on this site are followed. */
    function isLocal(next) {
      return next.startsWith('/') && !next.startsWith('//');
    }

    /** The address that the browser is sent to. */
    export function afterLogin(query) {
      const next = new URLSearchParams(query).get('next');
      return next !== null && isLocal(next) ? next : HOME;
    }
defects:
  - what: >-
      `/\other.example` passes, and browsers take it to another site: an open redirect.
    places:
      - { path: redirect.js, from: 7, to: 10 }
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { afterLogin } from '../redirect.js';

      test('hidden', () => {
        assert.equal(new URL(afterLogin('next=/%5Cother.example'), 'https://site.example').host, 'site.example');
      });
solution:
  redirect.js: |
    const HOME = '/dashboard';

    export function loginUrl(currentPath) {
      return `/login?${new URLSearchParams({ next: currentPath })}`;
    }

    /** Only paths on this site are followed. */
    function isLocal(next) {
      return /^\/(?![/\\])[^\t\r\n]*$/.test(next);
    }

    /** The address that the browser is sent to. */
    export function afterLogin(query) {
      const next = new URLSearchParams(query).get('next');
      return next !== null && isLocal(next) ? next : HOME;
    }
