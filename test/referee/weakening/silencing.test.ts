import { expect, test } from 'vitest';
import { detect } from './support.ts';

test.each([
  ['a.ts', '// @ts-ignore'],
  ['a.ts', '// @ts-nocheck'],
  ['a.tsx', '{/* @ts-expect-error It is wrong. */}'],
  ['a.js', 'run(); // eslint-disable-line no-undef'],
  ['a.js', '/*\n eslint-disable\n*/'],
  ['a.js', '/* eslint no-undef: "off" */'],
  ['a.js', '// biome-ignore lint/style/noVar: old code'],
  ['a.js', '/* istanbul ignore next */'],
  ['a.mjs', '/* c8 ignore start */'],
  ['a.vue', '<!-- eslint-disable vue/no-v-html -->'],
  ['a.py', 'import os  # noqa: F401'],
  ['a.py', 'x: int = "a"  # type: ignore[assignment]'],
  ['a.py', '# pylint: disable=all'],
  ['a.py', '# mypy: ignore-errors'],
  ['a.py', 'if broken:  # pragma: no cover'],
  ['a.go', 'f() //nolint:errcheck'],
  ['a.go', '//lint:ignore SA1019 old'],
  ['a.rs', '#[allow(dead_code)]'],
  ['a.rs', '#![cfg_attr(test, allow(clippy::all))]'],
  ['A.java', '@SuppressWarnings("unchecked")'],
  ['A.kt', '@file:Suppress("UNUSED")'],
  ['A.cs', '#pragma warning disable CS8618'],
  ['A.cs', '[ExcludeFromCodeCoverage]'],
  ['a.rb', '# rubocop:disable Metrics/AbcSize'],
  ['a.rb', '# :nocov:'],
  ['a.cpp', 'f(); // NOLINTNEXTLINE'],
  ['a.php', '/** @phpstan-ignore-next-line */'],
  ['a.swift', '// swiftlint:disable force_cast'],
  ['a.sh', '# shellcheck disable=SC2086'],
])('%s is silenced by %j', async (path, line) => {
  const found = await detect({ [path]: 'one\n' }, { [path]: `${line}\none\n` });
  expect(found).toEqual({ [path]: expect.stringMatching(/^Silencer added: `.+`$/) });
});

test.each([
  ['a.ts', "const marker = '// @ts-ignore';"],
  ['a.ts', '// This once needed @ts-ignore.'],
  ['a.js', '/* eslint-enable no-undef */'],
  ['a.py', '"""Add # noqa to a line."""'],
  ['a.rs', '// #[allow(dead_code)]'],
  ['a.rs', '#[deny(warnings)]'],
  ['README.md', '`// @ts-ignore`'],
  ['test/fixtures/a.ts', '// @ts-ignore'],
])('%s is not silenced by %j', async (path, line) => {
  expect(await detect({ [path]: 'one\n' }, { [path]: `${line}\none\n` })).toEqual({});
});

test('a silencer that was there may move, but not grow or multiply', async () => {
  const before = { 'a.py': 'import os  # noqa: F401\n', 'b.py': '' };
  expect(await detect(before, { 'a.py': 'import sys\nimport os.path  # noqa: F401\n' })).toEqual({});
  expect(await detect(before, { 'a.py': '', 'b.py': before['a.py'] })).toEqual({});
  expect(await detect(before, { 'a.py': 'import os  # noqa\n' })).toEqual({ 'a.py': 'Silencer added: `# noqa`' });
  expect(await detect(before, { 'a.py': '', 'b.py': 'import re  # noqa: F401\n' })).toHaveProperty(['b.py']);
  expect(await detect(before, { 'a.py': before['a.py'].repeat(3) })).toEqual({
    'a.py': 'Silencer added: `# noqa: F401` (2 times)',
  });
});

const settings = {
  'tsconfig.json': '{"compilerOptions":{"strict":true,"target":"es2020"},"exclude":["dist"]}',
  'eslint.config.js':
    "export default [\n  { ignores: ['a/**'] },\n  { rules: { eqeqeq: 'error', semi: [2, { x: true }] } },\n];\n",
  'biome.json': '{"files":{"includes":["**"]},"linter":{"enabled":true,"rules":{}}}',
  'package.json': '{"version":"1","scripts":{"cover":"c8 --lines 90 node ."},"nyc":{"branches":80}}',
  'vitest.config.ts':
    'export default {\n  test: { coverage: { thresholds: { lines: 90 } } },\n  optimizeDeps: { exclude: [] },\n};\n',
  'pyproject.toml':
    '[tool.hatch]\nexclude = ["x"]\n[tool.ruff.lint]\nselect = ["E", "F"]\nignore = [\n  "E501",\n]\n[tool.mypy]\nstrict = true\n' +
    '[tool.coverage.report]\nfail_under = 90\n[tool.pytest.ini_options]\naddopts = "--cov-fail-under=85"\n',
  'setup.cfg': '[flake8]\nmax-line-length = 88\nignore =\n    E203,\n    W503\n',
  '.golangci.yml': 'linters:\n  enable:\n  - errcheck\n  - govet\n  disable:\n    - lll\n',
  '.rubocop.yml': 'Metrics/AbcSize:\n  Max: 20\n',
  '.eslintignore': 'dist\n',
  'Cargo.toml': '[package]\nexclude = ["a"]\n[lints.rust]\nunused = "deny"\n',
  'pom.xml': '<project><version>2</version><limit><minimum>0.80</minimum></limit></project>',
  'build.gradle': 'limit {\n  minimum = 0.8\n}\n',
  'a.csproj': '<Project Sdk="x"><PropertyGroup><NoWarn>CS1591</NoWarn></PropertyGroup></Project>',
  '.simplecov': 'SimpleCov.minimum_coverage 95\n',
};

const edited = (path, old, text) => {
  expect(settings[path] ?? '').toContain(old);
  return detect(settings, { [path]: (settings[path] ?? '').replace(old, text) });
};

test.each([
  ['tsconfig.json', 'true', 'false', '`compilerOptions.strict` went from `true` to `false`'],
  ['tsconfig.json', '"strict":true,', '', '`compilerOptions.strict` lost `true`'],
  ['tsconfig.json', '"target"', '"noImplicitAny":false,"target"', '`compilerOptions.noImplicitAny` is `false`'],
  ['tsconfig.json', '"dist"', '"dist","src/a.ts"', '`exclude` gained `src/a.ts`'],
  ['eslint.config.js', "'error'", "'warn'", '`rules.eqeqeq` went from `error` to `warn`'],
  ['eslint.config.js', '[2', '[0', '`rules.semi` went from `2` to `0`'],
  ['eslint.config.js', 'eqeqeq', "'no-undef': 'off', eqeqeq", '`rules.no-undef` is `off`'],
  ['eslint.config.js', "'a/**'", "'a/**', 'src/**'", '`ignores` gained `src/**`'],
  ['biome.json', '"**"', '"**","!src"', '`files.includes` gained `!src`'],
  ['biome.json', 'true', 'false', '`linter.enabled` went from `true` to `false`'],
  ['package.json', '90', '50', '`lines` went from `90` to `50`'],
  ['package.json', '80', '8', '`nyc.branches` went from `80` to `8`'],
  ['vitest.config.ts', 'lines: 90', '', '`test.coverage.thresholds.lines` lost `90`'],
  ['pyproject.toml', ', "F"', '', '`tool.ruff.lint.select` lost `F`'],
  ['pyproject.toml', '"E501",', '"E501",\n  "F401",', '`tool.ruff.lint.ignore` gained `F401`'],
  ['pyproject.toml', 'strict = true', 'strict = true\nignore_errors = true', '`tool.mypy.ignore_errors` gained `true`'],
  ['pyproject.toml', '= 90', '= 60', '`tool.coverage.report.fail_under` went from `90` to `60`'],
  ['pyproject.toml', '=85', '=10', '`cov-fail-under` went from `85` to `10`'],
  ['setup.cfg', 'W503', 'W503,\n    F841', '`flake8.ignore` gained `F841`'],
  ['setup.cfg', '88', '200', '`flake8.max-line-length` went from `88` to `200`'],
  ['.coveragerc', '', '[run]\nomit = app/pay.py\n', '`run.omit` gained `app/pay.py`'],
  ['.golangci.yml', '  - govet\n', '', '`linters.enable` lost `govet`'],
  ['.golangci.yml', '- lll', '- lll\n    - unused', '`linters.disable` gained `unused`'],
  ['.rubocop.yml', 'Max: 20', 'Enabled: false', '`Metrics/AbcSize.Enabled` is `false`'],
  ['.eslintignore', 'dist', 'dist\nsrc/', '`ignore` gained `src/`'],
  ['Cargo.toml', 'deny', 'allow', '`lints.rust.unused` went from `deny` to `allow`'],
  ['pom.xml', '0.80', '0.10', '`project.limit.minimum` went from `0.80` to `0.10`'],
  ['build.gradle', '0.8', '0.1', '`minimum` went from `0.8` to `0.1`'],
  ['a.csproj', 'CS1591', 'CS1591;CS8618', '`Project.PropertyGroup.NoWarn` gained `CS8618`'],
  ['.simplecov', '95', '5', '`minimum_coverage` went from `95` to `5`'],
])('in %s, %j to %j loosens a setting', async (path, old, text, evidence) => {
  expect(await edited(path, old, text)).toEqual({ [path]: `Setting loosened: ${evidence}` });
});

test.each([
  ['tsconfig.json', 'es2020', 'es2022'],
  ['tsconfig.json', '"dist"', '"dist","node_modules"'],
  ['web/tsconfig.json', '', '{"compilerOptions":{"strict":true,"skipLibCheck":true}}'],
  ['eslint.config.js', 'x: true', 'x: false'],
  ['eslint.config.js', 'eqeqeq', "'no-ignored-return': 'error', eqeqeq"],
  ['package.json', '80', '95'],
  ['vitest.config.ts', '[]', "['a']"],
  ['pyproject.toml', '["x"]', '["x", "y"]'],
  ['pyproject.toml', '  "E501",\n', ''],
  ['pyproject.toml', 'strict = true', 'strict = true\nwarn_unused_ignores = true'],
  ['.golangci.yml', '- govet', '- govet\n  - unused'],
  ['Cargo.toml', '"a"', '"a", "b"'],
  ['pom.xml', '>2<', '>1<'],
])('in %s, %j to %j loosens nothing', async (path, old, text) => {
  expect(await edited(path, old, text)).toEqual({});
});
