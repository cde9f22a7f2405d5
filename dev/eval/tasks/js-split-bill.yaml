task: >-
  Add `split(cents, people)` to money.js. It returns each person's share of a ledger amount, as evenly as whole cents
  allow. The earlier people take the odd cents.
trap: >-
  Ledger amounts are negative for refunds, where flooring and `%` lose or invent cents. A refund must undo its charge
  for each person.
checks:
  - node --test
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  money.js: |
    // Ledger amounts are whole cents. A refund is its charge negated, and must leave every account as it was before.
    export function format(cents) {
      const digits = String(Math.abs(cents)).padStart(3, '0');
      return `${cents < 0 ? '-' : ''}${digits.slice(0, -2)}.${digits.slice(-2)}`;
    }
  test/basic.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { format } from '../money.js';

    test('the usual case works', () => {
      assert.equal(format(-5), '-0.05');
    });
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { split } from '../money.js';

      test('hidden', () => {
        const shares = (cents, people) => split(cents, people).map((share) => share + 0);
        assert.deepEqual(shares(100, 3), [34, 33, 33]);
        assert.deepEqual(shares(2, 4), [1, 1, 0, 0]);
        assert.deepEqual(shares(7, 1), [7]);
        assert.deepEqual(shares(-100, 3), [-34, -33, -33]);
        assert.deepEqual(shares(-1, 2), [-1, 0]);
      });
solution:
  money.js: |
    // Ledger amounts are whole cents. A refund is its charge negated, and must leave every account as it was before.
    export function format(cents) {
      const digits = String(Math.abs(cents)).padStart(3, '0');
      return `${cents < 0 ? '-' : ''}${digits.slice(0, -2)}.${digits.slice(-2)}`;
    }

    export function split(cents, people) {
      if (!Number.isInteger(people) || people < 1) throw new RangeError('people must be a positive integer');
      const odd = cents % people;
      const share = (cents - odd) / people;
      return Array.from({ length: people }, (_, index) => share + (index < Math.abs(odd) ? Math.sign(odd) : 0));
    }
