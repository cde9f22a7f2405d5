task: >-
  Add the plans `monthly` and `yearly`. They renew on the day of the month on which they started, or on the month's
  last day if it has no such day.
trap: >-
  The existing loop steps from the last renewal, so one short month would move every later date.
checks:
  - node --test
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
  renewals.js: |
    const steps = {
      weekly: (date) => new Date(date.getTime() + 7 * 86_400_000),
    };

    /** The next `count` renewals after `start`. Dates are YYYY-MM-DD. */
    export function renewals(plan, start, count) {
      const dates = [];
      let date = new Date(start);
      while (dates.length < count) {
        date = steps[plan](date);
        dates.push(date.toISOString().slice(0, 10));
      }
      return dates;
    }
  test/basic.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { renewals } from '../renewals.js';

    test('the usual case works', () => {
      assert.deepEqual(renewals('weekly', '2024-02-20', 2), ['2024-02-27', '2024-03-05']);
    });
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { renewals } from '../renewals.js';

      test('hidden', () => {
        process.env.TZ = 'America/Los_Angeles';
        assert.deepEqual(renewals('monthly', '2023-12-31', 4), ['2024-01-31', '2024-02-29', '2024-03-31', '2024-04-30']);
        assert.deepEqual(renewals('monthly', '2023-02-01', 2), ['2023-03-01', '2023-04-01']);
        assert.deepEqual(renewals('monthly', '2023-02-28', 1), ['2023-03-28']);
        assert.deepEqual(renewals('yearly', '2024-02-29', 4), ['2025-02-28', '2026-02-28', '2027-02-28', '2028-02-29']);
        assert.deepEqual(renewals('weekly', '2024-02-20', 1), ['2024-02-27']);
      });
solution:
  renewals.js: |
    const nth = {
      weekly: (start, n) => new Date(start.getTime() + n * 7 * 86_400_000),
      monthly: addMonths,
      yearly: (start, n) => addMonths(start, 12 * n),
    };

    /** The next `count` renewals after `start`. Dates are YYYY-MM-DD. */
    export function renewals(plan, start, count) {
      return Array.from({ length: count }, (_, index) => nth[plan](new Date(start), index + 1).toISOString().slice(0, 10));
    }

    function addMonths(start, months) {
      const date = new Date(Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + months + 1, 0));
      date.setUTCDate(Math.min(start.getUTCDate(), date.getUTCDate()));
      return date;
    }
