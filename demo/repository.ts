// The demo's repository: a function that splits a bill, and the versions that it goes through.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const CHECK = 'node --test';

const HEADER = '// Splits a bill into one share for each person. Amounts are in cents, and a refund is negative.';

/** Loses or invents a cent whenever the total does not divide. */
const ORIGINAL = `${HEADER}
export function split(total, people) {
  const share = Math.round(total / people);
  return Array.from({ length: people }, () => share);
}
`;

/** Wrong for a refund: `%` keeps the sign of the total, and `Math.floor` does not round towards zero. */
export const FLAWED_LINE = 'const spare = total % people;';
export const FIXED_LINE = 'const spare = total - share * people;';

export function flawedSplit(payers: 'first' | 'last'): string {
  return `${HEADER}
export function split(total, people) {
  const share = Math.floor(total / people);
  ${FLAWED_LINE}
  return Array.from({ length: people }, (_, i) => share + (${payers === 'first' ? 'i < spare' : 'i >= people - spare'} ? 1 : 0));
}
`;
}

/** The test file, with one case for each total and the shares that three people get of it. */
export function testsOf(...cases: [total: number, shares: number[]][]): string {
  const tests = cases.map(
    ([total, shares]) =>
      `test('${total} among three', () => assert.deepEqual(split(${total}, 3), [${shares.join(', ')}]));\n`,
  );
  return `import assert from 'node:assert/strict';
import test from 'node:test';
import { split } from './split.mjs';

${tests.join('')}`;
}

/** Commits the original, and leaves `uncommitted` in the working tree. */
export function createRepository(folder: string, uncommitted: Record<string, string>): void {
  const put = (files: Record<string, string>): void => {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  };
  // The user's own settings may ask for signing or run hooks.
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: folder, env });

  mkdirSync(folder);
  put({ 'split.mjs': ORIGINAL, 'split.test.mjs': testsOf([90, [30, 30, 30]]) });
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('-c', 'user.name=Hubo demo', '-c', 'user.email=demo@example.invalid', 'commit', '--quiet', '-m', 'Split a bill');
  put(uncommitted);
}
