// A tiny Node project whose `sum` multiplies.
import { write } from '../../demo/replies.ts';
import { makeRepo } from '../support/repo.ts';

export const sum = (body) => `export const sum = (a, b) => ${body};\n`;
export const suite = (...cases) =>
  [
    "import assert from 'node:assert';",
    "import test from 'node:test';",
    "import { sum } from './sum.mjs';",
    ...cases,
    '',
  ].join('\n');
export const ZEROS = "test('zeros', () => assert.equal(sum(0, 0), 0));";
export const SEVEN = "test('seven', () => assert.equal(sum(3, 4), 7));";
export const project = (more = {}) => makeRepo({ 'sum.mjs': sum('a * b'), 'sum.test.mjs': suite(ZEROS), ...more });
export const fix = write('sum.mjs', sum('a + b'));
