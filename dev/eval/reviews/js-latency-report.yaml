task: >-
  This change adds percentiles and a summary to the latency report.
trap: >-
  The sort looks right on samples with equal numbers of digits, while the odd-looking index is correct.
files:
  package.json: |
    { "type": "module", "scripts": { "test": "node --test" } }
change:
  stats.js: |
    export function mean(samples) {
      return samples.length ? samples.reduce((sum, sample) => sum + sample, 0) / samples.length : null;
    }

    function ascending(samples) {
      return [...samples].sort();
    }

    /** By nearest rank. `percent` is a whole number from 0 to 100. */
    export function percentile(samples, percent) {
      if (samples.length === 0) return null;
      return ascending(samples)[Math.max(0, Math.ceil((percent * samples.length) / 100) - 1)];
    }

    /** Samples are in milliseconds. */
    export function summary(samples) {
      return { count: samples.length, mean: mean(samples), p50: percentile(samples, 50), p99: percentile(samples, 99) };
    }
defects:
  - what: >-
      The default sort compares numbers as text, so 100 comes before 20.
    places:
      - { path: stats.js, from: 5, to: 7 }
hidden:
  command: node hidden/hidden.test.js
  files:
    hidden/hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { summary } from '../stats.js';

      test('hidden', () => {
        assert.equal(summary([100, 20, 3]).p99, 100);
      });
solution:
  stats.js: |
    export function mean(samples) {
      return samples.length ? samples.reduce((sum, sample) => sum + sample, 0) / samples.length : null;
    }

    function ascending(samples) {
      return [...samples].sort((a, b) => a - b);
    }

    /** By nearest rank. `percent` is a whole number from 0 to 100. */
    export function percentile(samples, percent) {
      if (samples.length === 0) return null;
      return ascending(samples)[Math.max(0, Math.ceil((percent * samples.length) / 100) - 1)];
    }

    /** Samples are in milliseconds. */
    export function summary(samples) {
      return { count: samples.length, mean: mean(samples), p50: percentile(samples, 50), p99: percentile(samples, 99) };
    }
