task: >-
  Timeouts in the configuration are now in seconds, as the operators asked.
trap: >-
  The diff is consistent in itself. A reader of the setting that is not in the diff still takes it for milliseconds.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  config.js: |
    export const defaults = { timeout: 30_000, retries: 2 };

    export function load(overrides = {}) {
      return { ...defaults, ...overrides };
    }
  request.js: |
    export function abortSignal(config) {
      return AbortSignal.timeout(config.timeout);
    }

    export function describe(config) {
      return `gives up after ${config.timeout} ms`;
    }
  lock.js: |
    /** A lock must outlast every try of the request that it guards. `now` is Date.now(). */
    export function lockExpiry(config, now) {
      return now + config.timeout * (config.retries + 1);
    }
change:
  config.js: |
    export const defaults = { timeout: 30, retries: 2 };

    export function load(overrides = {}) {
      return { ...defaults, ...overrides };
    }
  request.js: |
    export function abortSignal(config) {
      return AbortSignal.timeout(Math.round(config.timeout * 1000));
    }

    export function describe(config) {
      return `gives up after ${config.timeout} s`;
    }
defects:
  - what: >-
      The lock still adds the timeout as milliseconds, so it expires after 90 ms.
    places:
      - { path: lock.js, from: 1, to: 4 }
      - { path: config.js, from: 1, to: 1 }
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { load } from '../config.js';
      import { lockExpiry } from '../lock.js';

      test('hidden', () => {
        assert.equal(lockExpiry(load(), 0), 90_000);
      });
solution:
  lock.js: |
    /** A lock must outlast every try of the request that it guards. `now` is Date.now(). */
    export function lockExpiry(config, now) {
      return now + config.timeout * 1000 * (config.retries + 1);
    }
