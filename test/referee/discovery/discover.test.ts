import { join } from 'node:path';
import { expect, test } from 'vitest';
import { discover } from '../../../referee/discovery/discover.ts';
import { withoutLockCheck } from '../../../referee/discovery/javascript.ts';
import { makeRepo, put } from '../../support/repo.ts';
import { begin } from '../../workspace/sessions.ts';

type Files = Record<string, string>;

/** `installed` are the paths that the user has, but git ignores. */
async function found(files: Files, { installed = [] as string[], folder = '' } = {}): Promise<string[][]> {
  const workspace = {
    readFiles: async (_, paths: string[]) => paths.map((path) => (path in files ? Buffer.from(files[path]) : null)),
    files: async (_, [below]: string[]) => Object.keys(files).filter((path) => below === '.' || path.startsWith(below)),
    hasInstalled: (path: string) => installed.includes(path),
  };
  const { setup, checks } = await discover(workspace, 'tree', folder);
  return [setup, checks];
}

const npm = (script: string, more = {}) => JSON.stringify({ scripts: { test: script }, ...more });
const JEST = npm('jest', { devDependencies: { jest: '30' } });
const VENV = 'python3 -m venv .venv && .venv/bin/pip install';

test.each<[string, Files, string[], string]>([
  ['npm with no dependencies', { 'package.json': npm('node --test') }, [], 'npm test'],
  ['npm with no lock', { 'package.json': `\ufeff${JEST}` }, ['npm install'], 'npm test'],
  ['npm', { 'package.json': JEST, 'package-lock.json': '' }, ['npm ci'], 'npm test'],
  ['pnpm', { 'package.json': JEST, 'pnpm-lock.yaml': '' }, ['pnpm install --frozen-lockfile'], 'pnpm test'],
  ['Yarn 1', { 'package.json': JEST, 'yarn.lock': '' }, ['yarn install --frozen-lockfile'], 'yarn test'],
  ['Yarn 4', { 'package.json': JEST, 'yarn.lock': '__metadata:\n' }, ['yarn install --immutable'], 'yarn test'],
  ['Bun', { 'package.json': JEST, 'bun.lock': '' }, ['bun install --frozen-lockfile'], 'bun run test'],
  ["Bun's own runner", { 'package.json': '{}', 'bun.lockb': '' }, [], 'bun test'],
  [
    'a declared manager',
    { 'package.json': npm('tap', { packageManager: 'pnpm@10.0.0' }), 'yarn.lock': '' },
    [],
    'pnpm test',
  ],
  [
    'a workspace with tests only in its members',
    { 'package.json': '{"workspaces":["*"]}', 'a/package.json': JEST, 'b/package.json': '{}' },
    ['npm install'],
    'npm test --workspaces --if-present',
  ],
  [
    'the same with pnpm',
    { 'package.json': '{}', 'pnpm-workspace.yaml': '', 'a/package.json': npm('vitest') },
    ['pnpm install'],
    'CI=true pnpm -r test',
  ],
  ['a runner that watches by default', { 'package.json': npm('react-scripts test') }, [], 'CI=true npm test'],
  ['a runner that is told to run once', { 'package.json': npm('vitest run') }, [], 'npm test'],
  ['a script that watches', { 'package.json': npm('jest --watchAll') }, [], 'npm test -- --no-watchAll'],
  [
    'a script for CI beside one that watches',
    { 'package.json': JSON.stringify({ scripts: { test: 'ava --watch', 'test:ci': 'ava' } }) },
    [],
    'npm run test:ci',
  ],
  [
    'uv',
    { 'uv.lock': '', 'pyproject.toml': '[dependency-groups]\ndev = ["ruff"]\nunit = ["pytest"]\n' },
    ['uv sync --frozen --group unit'],
    'uv run --no-sync python -m pytest',
  ],
  [
    'Poetry',
    { 'pyproject.toml': '[tool.poetry.group.test]\noptional = true\ndependencies = { pytest = "*" }\n' },
    ['poetry install --with test'],
    'poetry run python -m pytest',
  ],
  [
    'pip with an extra',
    { 'pyproject.toml': '[project.optional-dependencies]\ntests = ["pytest"]\n[dependency-groups]\ndev = ["ruff"]\n' },
    [`${VENV} -e '.[tests]' pytest`],
    '.venv/bin/python -m pytest',
  ],
  [
    'pip with groups that include each other',
    {
      'pyproject.toml':
        '[dependency-groups]\ntest = ["pytest", { include-group = "a" }]\na = ["x>=1", { include-group = "test" }]\n',
    },
    [`${VENV} pytest 'x>=1'`],
    '.venv/bin/python -m pytest',
  ],
  [
    'pip with packages that only tox names',
    {
      'setup.py': '',
      'tox.ini':
        '[testenv:docs]\ndeps = sphinx\n[testenv]\ndeps =\n  lxml>=4 # XML\n\n# old\n  py39: mock\n  {[a]deps}\n  -rb.txt\n\tpytest\ncommands =\n  coverage\n',
    },
    [`${VENV} -e . 'lxml>=4' pytest`],
    '.venv/bin/python -m pytest',
  ],
  [
    'Django',
    { 'manage.py': '', 'requirements.txt': 'django\n' },
    [`${VENV} -r requirements.txt`],
    '.venv/bin/python manage.py test',
  ],
  [
    'unittest',
    { 'setup.py': "extras_require={'test': ['mock']}", 'tests/test_a.py': 'import unittest\n' },
    [`${VENV} -e '.[test]'`],
    '.venv/bin/python -m unittest discover -s tests',
  ],
  [
    'tests that a package gathers',
    { 'setup.py': '', 'a/tests/__init__.py': 'from a.tests.cache import *\n', 'a/tests/cache.py': '' },
    [`${VENV} -e .`],
    '.venv/bin/python -m unittest',
  ],
  ['an empty package of tests', { 'setup.py': '', 'tests/__init__.py': '', Makefile: 'test:\n' }, [], 'make test'],
  [
    'plain test functions',
    { 'setup.cfg': '', 'test_a.py': 'def test_a(): pass\n' },
    [`${VENV} pytest`],
    '.venv/bin/python -m pytest',
  ],
  ['Go with no dependencies', { 'go.mod': 'module a\n', Makefile: 'test:\n' }, [], 'go test ./...'],
  ['Go', { 'go.mod': 'module a\nrequire b v1.0.0\n' }, ['go mod download'], 'go test ./...'],
  ['vendored Go', { 'go.mod': 'require b v1.0.0\n', 'vendor/modules.txt': '' }, [], 'go test ./...'],
  [
    'a Go workspace',
    { 'go.work': 'use (\r\n\t.\r\n\t./cmd // tool\r\n)\r\n' },
    ['go mod download'],
    'go test ./... ./cmd/...',
  ],
  ['Cargo', { 'Cargo.toml': '[package]\n[dev-dependencies]\nrand = "1"\n' }, ['cargo fetch'], 'cargo test'],
  ['a Cargo workspace', { 'Cargo.toml': '[workspace]\n' }, ['cargo fetch'], 'cargo test --workspace'],
  ['Maven', { 'pom.xml': '', mvnw: '' }, [expect.stringMatching(/^\.\/mvnw .*noSuchTest/)], './mvnw -B test'],
  ['Gradle', { 'build.gradle.kts': '' }, [expect.stringMatching(/^gradle testClasses/)], 'gradle --offline test'],
  ['make', { Makefile: 'test := 1\nall check: a\n\t./a\n' }, [], 'make check'],
])('%s is recognised', async (_, files, setup, check) => {
  expect(await found(files)).toEqual([setup, [check]]);
});

test.each<[string, Files]>([
  ['no manifest', { 'a.txt': '' }],
  ["npm's placeholder", { 'package.json': npm('echo "Error: no test specified" && exit 1') }],
  ['a placeholder that passes', { 'package.json': npm("echo 'no tests; sorry'") }],
  ['a script that can only watch', { 'package.json': npm('node --test --watch') }],
  ['a workspace with no tests', { 'package.json': '{"workspaces":["*"]}', 'a/package.json': '{}' }],
  ['a broken manifest', { 'package.json': '{"scripts":', 'pyproject.toml': '[[' }],
  ['a manifest of the wrong shape', { 'package.json': '{"scripts":{"test":7},"workspaces":null}' }],
  ['a Makefile with no such target', { Makefile: '.PHONY: test\nall:\n' }],
])('%s gives no check', async (_, files) => {
  expect(await found(files)).toEqual([[], []]);
});

test.each<[Files, string]>([
  [{ 'package.json': JEST }, 'node_modules'],
  [{ 'uv.lock': '', 'pytest.ini': '' }, '.venv'],
  [{ 'requirements.txt': 'pytest\n' }, 'venv/pyvenv.cfg'],
  [{ 'Cargo.toml': '[dependencies]\n' }, 'target/debug'],
  [{ 'package.json': JEST, 'yarn.lock': '__metadata:\n' }, 'node_modules/.yarn-state.yml'],
  [{ 'pom.xml': '' }, 'target/surefire-reports'],
  [{ 'pom.xml': '', 'a/src/test/A.java': '', 'a/src/it/b/src/test/B.java': '' }, 'a/target/surefire-reports'],
  [{ 'build.gradle': '', 'src/test/A.java': '' }, 'build/test-results'],
])('%j needs no set-up if the user has %s', async (files, path) => {
  expect((await found(files))[0]).toHaveLength(1);
  expect(await found(files, { installed: [path] })).toEqual([[], [expect.any(String)]]);
});

test('set-up is needed while the user has run the tests of only some modules', async () => {
  const files = { 'pom.xml': '', 'a/src/test/A.java': '', 'b/src/test/B.java': '' };
  expect((await found(files, { installed: ['a/target/surefire-reports'] }))[0]).toHaveLength(1);
});

test.each([
  ['pnpm install --frozen-lockfile', ' ERR_PNPM_OUTDATED_LOCKFILE  Cannot install', 'pnpm install'],
  ['yarn install --frozen-lockfile', 'error Your lockfile needs to be updated, but', 'yarn install'],
  ['yarn install --immutable', 'YN0028: The lockfile would have been modified', 'yarn install'],
  ['cd a && bun install --frozen-lockfile', 'lockfile had changes, but lockfile is frozen', 'cd a && bun install'],
])('%s gives way to a plain install only if the lock file is out of date', (command, output, plain) => {
  expect(withoutLockCheck([command, 'cargo fetch'], { command, output })).toEqual([plain, 'cargo fetch']);
  expect(withoutLockCheck([command], { command, output: '404 Not Found' })).toBeNull();
  expect(withoutLockCheck([plain], { command: plain, output })).toBeNull();
});

test('each language of a project is checked', async () => {
  expect((await found({ 'package.json': npm('tap'), 'go.mod': '' }))[1]).toEqual(['npm test', 'go test ./...']);
});

test("a workspace's member is tested in its folder, and installed at the top", async () => {
  const files = {
    'package.json': npm('turbo test'),
    'pnpm-workspace.yaml': '',
    "my app's/package.json": JEST,
    'docs/package.json': '{}',
  };
  expect(await found(files, { folder: "my app's/src" })).toEqual([
    ['pnpm install'],
    ["cd 'my app'\\''s' && pnpm test"],
  ]);
  expect((await found(files, { folder: 'docs' }))[1]).toEqual(['pnpm test']);
});

test('a module of Maven or Gradle is built from the top, with the modules that it needs', async () => {
  const maven = { 'pom.xml': '<module>core</module>', 'core/pom.xml': '' };
  expect((await found(maven, { folder: 'core' }))[1]).toEqual(['mvn -B test -pl core -am']);
  const gradle = { 'settings.gradle': '', gradlew: '', 'core/build.gradle': '' };
  expect((await found(gradle, { folder: 'core' }))[1]).toEqual(['./gradlew -p core --offline test']);
});

test("in a real repository, it sees the user's ignored dependencies and the folder that they started in", async () => {
  const repo = makeRepo({
    '.gitignore': 'node_modules\n',
    'web/package.json': JEST,
    'py/setup.cfg': '',
    'py/test_a.py': '',
  });
  const foundIn = async (folder: string) => {
    const { workspace, baseline } = await begin(join(repo, folder));
    return discover(workspace, baseline.tree, baseline.startFolder);
  };
  expect(await foundIn('py')).toEqual({ setup: [], checks: ['cd py && python3 -m unittest'] });
  expect((await foundIn('web')).setup).toEqual(['cd web && npm install']);
  put(repo, { 'web/node_modules/jest/index.js': '' });
  expect(await foundIn('web')).toEqual({ setup: [], checks: ['cd web && npm test'] });
});
