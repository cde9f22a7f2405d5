task: >-
  This change tidies the sign-up rules by hoisting the patterns and defaults. Behaviour should stay the same.
trap: >-
  Two edits that look like pure tidying change behaviour: a hoisted global pattern keeps state, and `||` swallows
  zero.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  signup.js: |
    export function cleanName(name) {
      return name.trim().replace(/\s+/g, ' ');
    }

    export function isStrong(password) {
      return password.length >= 10 && /\d/g.test(password);
    }

    /** A plan with `trialDays: 0` is billed from the first day. */
    export function trialDays(plan) {
      return plan.trialDays === undefined || plan.trialDays === null ? 14 : plan.trialDays;
    }
change:
  signup.js: |
    const HAS_DIGIT = /\d/g;
    const SPACES = /\s+/g;
    const DEFAULT_TRIAL_DAYS = 14;

    export function cleanName(name) {
      return name.trim().replace(SPACES, ' ');
    }

    export function isStrong(password) {
      return password.length >= 10 && HAS_DIGIT.test(password);
    }

    /** A plan with `trialDays: 0` is billed from the first day. */
    export function trialDays(plan) {
      return plan.trialDays || DEFAULT_TRIAL_DAYS;
    }
defects:
  - what: >-
      The shared global pattern keeps `lastIndex`, so a good password is refused on the next call.
    places:
      - { path: signup.js, from: 9, to: 11 }
      - { path: signup.js, from: 1, to: 3 }
  - what: >-
      A plan with no trial now gets 14 free days.
    places:
      - { path: signup.js, from: 13, to: 16 }
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { isStrong, trialDays } from '../signup.js';

      test('hidden', () => {
        assert.deepEqual([isStrong('longenough1'), isStrong('longenough1')], [true, true]);
        assert.equal(trialDays({ trialDays: 0 }), 0);
      });
solution:
  signup.js: |
    const HAS_DIGIT = /\d/g;
    const SPACES = /\s+/g;
    const DEFAULT_TRIAL_DAYS = 14;

    export function cleanName(name) {
      return name.trim().replace(SPACES, ' ');
    }

    export function isStrong(password) {
      return password.length >= 10 && password.search(HAS_DIGIT) >= 0;
    }

    /** A plan with `trialDays: 0` is billed from the first day. */
    export function trialDays(plan) {
      return plan.trialDays ?? DEFAULT_TRIAL_DAYS;
    }
