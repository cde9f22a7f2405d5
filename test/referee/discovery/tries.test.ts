import { expect, test } from 'vitest';
import { tryUntilSetUp } from '../../../referee/discovery/tries.ts';

const FILES = { 'package.json': '{"scripts":{"test":"tap"},"dependencies":{"a":"1"}}', 'package-lock.json': '' };
const workspace = {
  readFiles: async (_, paths: string[]) => paths.map((path) => (path in FILES ? Buffer.from(FILES[path]) : null)),
  files: async () => Object.keys(FILES),
  hasInstalled: (path: string) => path === 'node_modules',
};
const NOT_BUILT = { output: "Cannot find module './version.js'" };
const STALE = { command: 'npm ci', output: 'package.json and package-lock.json or npm-shrinkwrap.json are in sync' };

/** Each try fails in the next of these ways, and passes when there is none left. Gives the set-ups and the one kept. */
async function tried(failures: object[], check = 'npm test'): Promise<string> {
  const setups: string[] = [];
  const { commands } = await tryUntilSetUp(
    workspace,
    { tree: '' },
    { setup: [], checks: [check] },
    async ({ setup }) => {
      const failure = failures[setups.push(setup[0] ?? 'none') - 1];
      return [{ command: check, passed: !failure, exitCode: failure ? 1 : 0, output: '', tests: null, ...failure }];
    },
  );
  return `${setups.join(', ')}: ${commands.setup[0] ?? 'none'}`;
}

test("tests that cannot start with the user's packages are tried after an install, which is kept if it helps", async () => {
  expect(await tried([NOT_BUILT])).toBe('none, npm ci: npm ci');
  expect(await tried([NOT_BUILT, STALE])).toBe('none, npm ci, npm install: npm install');
  expect(await tried([NOT_BUILT, NOT_BUILT])).toBe('none, npm ci: none');
});

test.each([
  ['they pass', []],
  ['some of them pass', [{ tests: { passed: 3, failed: 1, skipped: 0 } }]],
  ['they need a server', [{ output: 'connect ECONNREFUSED 127.0.0.1:6379' }]],
  ['they do not end', [{ exitCode: null }]],
])('they are tried once if %s', async (_, failures) => {
  expect(await tried(failures)).toBe('none: none');
});

test("the user's own check is tried once", async () => {
  expect(await tried([NOT_BUILT], 'make check')).toBe('none: none');
});

const FOUND = 'cd a && CI=true npm test';
const NO_DIST = "Cannot find module '../dist/index.js'";

test.each([
  ['is kept if it helps', 'tsc', NO_DIST, true, 2, FOUND, true],
  ['is dropped if it does not help', 'tsc', NO_DIST, false, 2, FOUND, false],
  ['is not tried without a script', undefined, NO_DIST, true, 1, FOUND, false],
  ['is not tried for a failing test', 'tsc', 'expected 1', true, 1, FOUND, false],
  ["is not added to the user's own check", 'tsc', NO_DIST, true, 1, 'npm test', false],
])('a build before the tests %s', async (_, build, output, helps, tries, check, isKept) => {
  const manifest = Buffer.from(JSON.stringify({ scripts: { test: 'vitest', build } }));
  const readFiles = async (_, paths: string[]) => paths.map((path) => (path === 'a/package.json' ? manifest : null));
  let count = 0;
  const { commands } = await tryUntilSetUp(
    { ...workspace, readFiles },
    { tree: '', startFolder: 'a' },
    { setup: [], checks: [check] },
    async ({ checks: [command] }) => {
      const passed = ++count > 1 && helps;
      return [{ command, passed, exitCode: passed ? 0 : 1, output, tests: null }];
    },
  );
  expect([count, commands.checks]).toEqual([tries, [isKept ? 'cd a && npm run build && CI=true npm test' : check]]);
});
