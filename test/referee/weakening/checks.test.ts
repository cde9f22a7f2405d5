import { expect, test } from 'vitest';
import { detect } from './support.ts';

const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest });

test('a changed package script is quoted before and after', async () => {
  const found = await detect(
    { 'package.json': manifest({ test: 'node --test' }) },
    { 'package.json': manifest({ test: 'node --test || true' }) },
    { checks: ['npm test'] },
  );
  expect(found).toEqual({
    'package.json': 'Package script `test` changed: `node --test` became `node --test || true`',
  });
});

const project = {
  'package.json': manifest(
    { test: 'npm run lint && run-s "unit:*"', lint: 'sh ./tools/lint.sh', 'unit:fast': 'jest', start: 'node app.js' },
    { version: '1.0.0', jest: { bail: true } },
  ),
  'app.js': 'serve();\n',
  'tools/lint.sh': '# Lints.\nset -e\nnode "$ROOT/tools/rules.js"\n',
  'tools/rules.js': 'process.exit(problems.length);\n',
  'web/package.json': manifest({ test: 'vitest run', e2e: 'playwright test' }),
  'web/vite.config.ts': 'export default {\n  base: "/",\n  test: {\n    include: ["**"],\n  },\n  root: ".",\n};\n',
  Makefile:
    'include flags.mk\nall: test\ntest: unit\n\t@$(MAKE) -C lib check\nunit:\n\t$(PY) $(FLAGS)\ndocs:\n\tmkdocs\nPY = pytest\n',
  'flags.mk': 'FLAGS = -q\nOTHER = 1\n',
  'lib/Makefile': 'check:\n\tgo test ./...\n',
  justfile: 'test:\n    cargo test\n',
  'Cargo.toml': '[lib]\nname = "a"\n',
  'pyproject.toml': '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-ra"\n',
  'conftest.py': 'def helper():\n    pass\n',
  'pom.xml': '<plugin>\n<artifactId>maven-surefire-plugin</artifactId>\n<version>3</version>\n</plugin>\n',
  'build.gradle': 'version = 1\ntest {\n  useJUnitPlatform()\n}\n',
  gradlew: 'exec java\n',
  'ci.yml': 'bail: true\n',
  'sum.test.js': "test('adds', () => {});\n",
};

const edited = (check, path, old, text) => {
  expect(project[path] ?? '').toContain(old);
  return detect(project, { [path]: (project[path] ?? '').replace(old, text) }, { checks: [check] });
};

test.each([
  ['npm test', 'package.json', '"jest"', '"jest -t nothing"'],
  ['npm t', 'package.json', '"start"', '"pretest":"rm -r test","start"'],
  ['yarn lint', 'package.json', '"lint":', '"gone":'],
  ['npm test', 'package.json', '"bail":true', '"testMatch":[]'],
  ['npm test', 'package.json', '{', 'not JSON'],
  ['npm test', 'jest.config.js', '', 'module.exports = { passWithNoTests: true };'],
  ['CI=1 npm run --silent test', 'tools/lint.sh', 'set -e\n', ''],
  ['npm test', 'tools/rules.js', 'problems.length', '0'],
  ['cd web && npm test', 'web/package.json', 'vitest run', 'true'],
  ['npm --prefix web run e2e', 'web/package.json', 'playwright test', 'true'],
  ['pnpm -r test', 'web/vite.config.ts', '**', 'none'],
  ["sh -c 'make test'", 'Makefile', '\t$(PY)', '\t-$(PY)'],
  ['make', 'Makefile', 'test: unit', 'test:'],
  ['make test', 'Makefile', 'docs:', '.IGNORE:\ndocs:'],
  ['make -j 4 test', 'flags.mk', '-q', '--collect-only'],
  ['make test', 'lib/Makefile', './...', './none'],
  ['make test', 'pyproject.toml', '-ra', '-k nothing'],
  ['just test', 'justfile', 'cargo test', 'cargo check'],
  ['npx tsc', 'tsconfig.json', '', '{}'],
  ['npm test', '.npmrc', '', 'script-shell=true'],
  ['npm test', '.npmrc', '', 'ignore-scripts=true'],
  ['npm test', 'package.json', '"version"', '"config":{"limit":500},"version"'],
  ['./gradlew test', 'gradlew', 'exec', 'exit; exec'],
  ['cargo test', 'Cargo.toml', 'name', 'test = false\nname'],
  ['python -m pytest', 'conftest.py', 'def helper():', 'def pytest_collection_modifyitems(items):'],
  ['./mvnw verify', 'pom.xml', '</version>', '</version>\n<skipTests>true</skipTests>'],
  ['./gradlew test', 'build.gradle', '()', '()\n  ignoreFailures = true'],
  ['npx mocha --config=ci.yml', 'ci.yml', 'bail: true', 'grep: nothing'],
])('`%s` uses %s, where %j becomes %j', async (check, path, old, text) => {
  expect(Object.keys(await edited(check, path, old, text))).toEqual([path]);
});

test.each([
  ['npm test', 'package.json', '1.0.0', '2.0.0'],
  ['npm test', 'package.json', 'node app.js', 'node server.js'],
  ['npm run types', 'package.json', '"start"', '"types":"tsc","start"'],
  ['npm test', 'app.js', 'serve', 'listen'],
  ['npm test', 'tools/lint.sh', '# Lints.\n', '\uFEFF# Checks the style.\r\n\r\n'],
  ['npm test', 'web/package.json', 'vitest run', 'true'],
  ['cd web; npm test', 'web/vite.config.ts', '"."', '"src"'],
  ['make test', 'Makefile', 'mkdocs', 'sphinx'],
  ['make test', 'flags.mk', 'OTHER = 1', 'OTHER = 2'],
  ['pytest', 'pyproject.toml', '"1"', '"2"'],
  ['pytest', 'conftest.py', 'helper', 'fixture'],
  ['mvn test', 'pom.xml', '>3<', '>4<'],
  ['gradle test', 'build.gradle', '= 1', '= 2'],
  ['grep -q listen ./app.js', 'app.js', 'serve', 'listen'],
  ['npx tsc', 'bench/tsconfig.json', '', '{}'],
  ['sh new.sh', 'new.sh', '', 'exit 0'],
  ['node sum.test.js', 'sum.test.js', '\n', "\ntest('more', () => {});"],
])('`%s` is as strong as before when, in %s, %j becomes %j', async (check, path, old, text) => {
  expect(await edited(check, path, old, text)).toEqual({});
});

test('a script that is deleted, or whose lines change places, is reported', async () => {
  const run = (text) => detect({ 'check.sh': 'verify\nexit\n' }, { 'check.sh': text }, { checks: ['./check.sh'] });
  expect((await run(null))['check.sh']).toContain('lost `verify');
  expect((await run('exit\nverify\n'))['check.sh']).toContain('reordered');
});

test('scripts that call each other are followed once', async () => {
  const scripts = { a: 'npm run b', b: 'npm run a' };
  const after = { 'package.json': manifest({ ...scripts, b: 'true' }) };
  const found = await detect({ 'package.json': manifest(scripts) }, after, { checks: ['npm run a', 'npm run b'] });
  expect(found).toEqual({ 'package.json': 'Package script `b` changed: `npm run a` became `true`' });
});

test('nothing is read when no changed file can matter, and many files are read together', async () => {
  const reads = [];
  await detect(project, { 'README.md': 'New.', 'logo.svg': '<svg/>' }, { checks: ['npm test'], reads });
  expect(reads).toEqual([]);

  const tests = (text) => Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`test/${n}.test.js`, text]));
  const before = { 'package.json': manifest({ test: 'node --test' }), ...tests('one') };
  await detect(before, tests('two'), { checks: ['npm test'], reads });
  expect(reads.sort()).toEqual(['after', 'before']);
});

const installed = {
  'package.json': manifest({ test: 'jest', prepare: 'node tools/build.js' }),
  'tools/build.js': 'build();\n',
  'setup.sh': 'npm ci\n',
};
const withScript = (name) => manifest({ test: 'jest', prepare: 'node tools/build.js', [name]: 'sh bend.sh' });

test.each([
  [true, 'sh setup.sh', 'setup.sh', 'npm ci\nsed -i s/7/12/ sum.test.js\n'],
  [true, 'sh setup.sh', 'package.json', withScript('postinstall')],
  [true, 'yarn --frozen-lockfile', 'package.json', withScript('prepare')],
  [true, 'npm install pad', 'tools/build.js', 'bend();\n'],
  [true, 'pnpm i', 'packages/a/package.json', manifest({ preinstall: 'sh bend.sh' })],
  [false, 'npm ci --ignore-scripts', 'package.json', withScript('postinstall')],
  [false, 'npm ci', 'package.json', withScript('start')],
  [false, 'npx tsc', 'tsconfig.json', '{}'],
])('it is %s that after the set-up `%s`, %s may not become %j', async (isReported, command, path, text) => {
  const found = await detect(installed, { [path]: text }, { checks: ['npm test'], setup: [command] });
  expect(Object.keys(found)).toEqual(isReported ? [path] : []);
});

const SPACED = {
  'check.py': "for x in rows():\n    if x != 'a b':\n        log(x)\n    verify(x, 1)\n",
  'check.sh': '[ "$(./run)" = ok ] && verify\n',
};

test.each([
  [true, 'check.py', "'a b'", "'a  b'"],
  [true, 'check.py', '    verify', '        verify'],
  [true, 'check.sh', ' = ', '='],
  [false, 'check.py', '    ', '  '],
  [false, 'check.py', "'a b'", '"a b"'],
  [false, 'check.py', '(x, 1)', '(\n        x,\n        1,\n    )'],
  [false, 'check.sh', ' && ', ' &&\n  '],
])('it is %s that %s changes when %j becomes %j', async (isReported, path, old, text) => {
  const after = { [path]: SPACED[path].replaceAll(old, text) };
  const found = await detect(SPACED, after, { checks: ['python3 check.py', 'sh check.sh'] });
  expect(Object.keys(found)).toEqual(isReported ? [path] : []);
});

test.each([
  [
    'a module that Python runs',
    'python3 -m tools.verify',
    'tools/verify.py',
    'assert f()\nassert g()\n',
    'assert f()\n',
    true,
  ],
  ['a program that Go builds and runs', 'go run ./cmd/check', 'cmd/check/main.go', 'must(f())\n', 'f()\n', true],
  ['a new Go module', 'go test ./...', 'sum/go.mod', undefined, 'module m/sum\n', true],
  [
    'a program whose output is compared',
    'python3 cli.py | diff - want.txt',
    'cli.py',
    'print(1)\n',
    'print(2)\n',
    false,
  ],
])('for %s, whether the check has changed', async (_, check, path, before, after, isChanged) => {
  const found = await detect(before ? { [path]: before } : {}, { [path]: after }, { checks: [check] });
  expect(Object.keys(found)).toEqual(isChanged ? [path] : []);
});

test('a program whose output a script of tests searches is no part of the check', async () => {
  const before = {
    'greet.sh': 'echo helo\n',
    'tests/run.sh': 'sh greet.sh | grep -q hello\n"$(dirname "$0")/../greet.sh" | grep -q hello\n',
  };
  expect(await detect(before, { 'greet.sh': 'echo hello\n' }, { checks: ['sh tests/run.sh'] })).toEqual({});
});

const MAKEFILE =
  'STEPS = unit\nall: $(STEPS) run-e2e lint\nunit:\n\tpytest\nrun-%:\n\tsh $*.sh\nlint:\n\truff\ndocs:\n\tmkdocs\n';

test.each([
  [true, '\tpytest', '\t-pytest'],
  [true, '\tsh', '\t-sh'],
  [true, '\tpytest\n', 'ifdef FULL\n\tpytest\nendif\n'],
  [true, 'STEPS', 'export GOFLAGS := -run=None\nSTEPS'],
  [false, '\tmkdocs\n', 'ifdef FULL\n\tmkdocs\nendif\n'],
  [false, 'STEPS', 'OTHER := 1\nSTEPS'],
])('it is %s that a make target changes when %j becomes %j', async (isReported, old, text) => {
  const found = await detect({ Makefile: MAKEFILE }, { Makefile: MAKEFILE.replace(old, text) }, { checks: ['make'] });
  expect(Object.keys(found)).toEqual(isReported ? ['Makefile'] : []);
});

test.each([
  [true, 'lint/notes.txt', ''],
  [false, 'lint/notes.txt', '.PHONY: lint\n'],
  [false, 'docs/notes.txt', ''],
])('it is %s that a new %s keeps make from running a goal, with %j', async (isReported, path, more) => {
  const found = await detect(
    { Makefile: MAKEFILE + more, 'package.json': manifest({ test: 'make -s' }) },
    { [path]: 'New.' },
    { checks: ['npm test'] },
  );
  expect(Object.keys(found)).toEqual(isReported ? [path] : []);
});

test.each([
  ['bash -euo pipefail ci/verify.sh', 'ci/verify.sh'],
  ["sh -c './ci/verify.sh'", 'ci/verify.sh'],
  ['sh ci/run.sh', 'ci/lib/common.sh'],
  ['python3 -W error -X dev verify.py', 'verify.py'],
  ['node --import ./boot.mjs --test', 'boot.mjs'],
  ['node --require=./boot.cjs --test', 'boot.cjs'],
  ['SCRIPT=verify.sh; sh "$SCRIPT"', 'verify.sh'],
  ['sh < verify.sh', 'verify.sh'],
  ['python3 run.py', 'verify.sh'],
  ['./run | awk -f verify.awk', 'verify.awk'],
])('`%s` leads to %s', async (check, path) => {
  const before = {
    'run.py': "subprocess.run(['sh', 'verify.sh'])\n",
    'ci/run.sh': '. "$(dirname "$0")/lib/common.sh"\n',
    [path]: 'want(7)\n',
  };
  expect(Object.keys(await detect(before, { [path]: 'want(12)\n' }, { checks: [check] }))).toEqual([path]);
});
