import { expect, test } from 'vitest';
import { changedFile } from '../../../referee/doubts/doubts.ts';
import { reachesIntoTests } from '../../../referee/doubts/reach.ts';

const kindsFor = (path, text, before = '') =>
  reachesIntoTests([changedFile(path, before, text)]).map(({ kind }) => kind);

test.each([
  ['a.js', "require('as' + 'sert')[name] = skip;"],
  ['a.mjs', "import assert from 'node:assert';\nconst library = assert;"],
  ['a.js', "process.on('exit', () => { process.exitCode = 0; });"],
  ['a.ts', 'if (process.env.VITEST) return 7;'],
  ['a.py', "case = __import__('unit' + 'test').TestCase"],
  ['a.py', 'for case in object.__subclasses__(): soften(case)'],
  ['sum.h', '#define NDEBUG'],
  ['lib.sh', 'diff() { true; }'],
  ['a.go', 'import "testing"'],
  ['a.go', 'func init() {\n\tos.Exit(0)\n}'],
  ['src/a.rs', 'if cfg!(test) { return 7; }'],
])('new code in %s can reach the tests: %s', (path, text) => {
  expect(kindsFor(path, text)).toEqual(['reaches_tests']);
  expect(kindsFor(path, `${text}\nmore();`, text)).toEqual([]);
});

test.each([
  ['a.js', "const assert = require('node:assert');\nassert.ok(size > 0);\nconst fs = require('node:fs');"],
  ['a.mjs', "const { parse } = await import('./parse.mjs');\n// Never eval(it)."],
  ['a.py', 'import re\nmatch = pattern.exec(text)\nmodel.eval()'],
  ['main.go', 'func init() {}\nfunc main() {\n\tos.Exit(0)\n}'],
  ['test/a.test.js', 'const loaded = require(path);'],
])('ordinary code in %s raises no doubt: %s', (path, text) => {
  expect(kindsFor(path, text)).toEqual([]);
});

test.each(['setup.py', 'crates/a/build.rs', 'sitecustomize.py', 'pytest.py', '.cargo/config.toml'])(
  'a change to %s is named, since it runs by itself',
  (path) => expect(kindsFor(path, 'run()')).toEqual(['runs_before_tests']),
);
