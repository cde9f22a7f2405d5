// Finds the new comments and annotations that silence a linter, a type checker or a coverage limit.
import type { Change } from '../../workspace/workspace.ts';
import { quote, type Sighting } from './evidence.ts';
import { anyOf, isFixture, syntaxOf } from './languages.ts';
import { blank } from './outline.ts';
import { pairUp } from './pairing.ts';
import type { Versions } from './versions.ts';

/** What a comment starts with. Tools take no notice of these words in the middle of a sentence. */
const DIRECTIVE = anyOf(
  /@ts-(?:ignore|nocheck|expect-error)|\$Flow(?:FixMe|Ignore|ExpectedError)|@noflow|@vue-(?:ignore|expect-error|skip)/,
  /(?:es|ox|style|ts|markdown|swift|sol|dart_code_)lint[-:]disable|eslint\s+[\w@/-]+["']?\s*:\s*["'[]*(?:off|0)/,
  /(?:biome|prettier|deno-(?:lint|fmt|coverage)|dprint|svelte|rome)-ignore|jshint\s+(?:ignore|-W)/,
  /(?:istanbul|[cv]8)\s+ignore|node:coverage\s+(?:ignore|disable)|(?:LCOV|GCOVR?|GRCOV)_EXCL_|:nocov:|nocov\b/,
  /coverage[-:]\s?ignore|coveralls-ignore|@codeCoverageIgnore|pragma[:\s]\s*no\s*(?:cover|branch)/,
  /(?:(?:flake8|ruff)\s*:\s*)?noqa\b|(?:type|pyright|ty|pyrefly|zuban)\s*:\s*ignore|pyre-(?:ignore|fixme)/,
  /(?:pylint|pytype|ruff)\s*:\s*(?:disable|skip-file|ignore)|mypy\s*:\s*(?:ignore|disable|allow|no-)/,
  /pyright\s*:\s*(?:basic|\w+\s*=\s*(?:false|none))|(?:fmt|isort|yapf)\s*:\s*(?:off|skip|disable)/,
  /no(?:lint(?:nextline|begin)?|sec|semgrep|sonar|pmd|inspection)\b|lint:(?:file-)?ignore|revive:disable/,
  /(?:rubocop|standard)\s*:\s*(?:disable|todo)|typed:\s*(?:ignore|false)|steep:ignore|credo:disable/,
  /shellcheck\s+disable|hadolint\s+(?:global\s+)?ignore|yamllint\s+disable|tflint-ignore|(?:tfsec|trivy):ignore/,
  /phpcs:(?:ignore|disable)|@(?:phpstan-ignore|psalm-suppress|codingStandardsIgnore|SuppressWarnings)/,
  /checkstyle[:.]\s*off|ktlint-disable|ReSharper\s+disable|cppcheck-suppress|clang-format\s+off/,
  /ignore(?:_for_file)?:\s*[a-z]+_[a-z_]+|luacheck:\s*ignore|@diagnostic\s+disable/,
);
const COMMENT = new RegExp(
  `(?:\\/\\/\\/?|\\/\\*\\*?|#|<!--|---?|^[ \\t]{0,80}\\*)[ \\t]{0,8}(?:${DIRECTIVE.source}).{0,300}|\\/\\*\\s{1,80}eslint-disable.{0,300}`,
  'gim',
);
const ANNOTATION = new RegExp(
  `(?:${
    anyOf(
      /#!?\[(?:cfg_attr\([^\]]{0,200}?)?(?:(?:allow|expect)\(|coverage\(off|no_coverage|rustfmt::skip|cfg\(not\((?:tarpaulin|coverage|clippy))/,
      /@(?:file:)?(?:Suppress(?:Warnings|Lint|FBWarnings)?\(|nowarn\b|(?:typing\.)?no_type_check\b|dialyzer\b)/,
      /\[(?:assembly: ?)?(?:[\w.]{0,60}\.)?(?:SuppressMessage|ExcludeFromCodeCoverage)|#nullable\s+disable/,
      /#\s*pragma\s+(?:warning\s*\(?\s*(?:disable|suppress)|(?:GCC|clang)\s+diagnostic\s+ignored)/,
    ).source
  }).{0,300}`,
  'g',
);
const SOURCE =
  /(?:\.(?:[cm]?[jt]sx?|vue|svelte|astro|html|s?css|less|pyi?|go|rs|java|kts?|scala|groovy|rb|rake|php|cs|swift|mm?|dart|exs?|lua|sol|[ch](?:c|pp|xx)?|(?:ba|z)?sh|tf|ya?ml|R)|Dockerfile)$/;

interface Silencer {
  path: string;
  text: string;
  /** The text without its layout, and without the reason that it gives. */
  meaning: string;
  /** Its line and the next, by which it is recognised in another file. */
  context: string;
}

export async function silencingComments(changes: Change[], versions: Versions): Promise<Sighting[]> {
  const relevant = changes.filter(({ path }) => SOURCE.test(path) && !isFixture(path));
  const after = await Promise.all(relevant.map(async ({ path }) => silencersIn(path, await versions.after(path))));
  if (after.every(({ length }) => length === 0)) return [];
  const before = await Promise.all(
    relevant.map(async ({ path, oldPath }) => silencersIn(path, await versions.before(oldPath))),
  );
  const { gained } = pairUp(before.flat(), after.flat(), [
    ({ path, context }) => `${path}\0${context}`,
    ({ context }) => context,
    ({ path, meaning }) => `${path}\0${meaning}`,
  ]);
  return gained.map(({ path, text }) => ({ path, evidence: { kind: 'silencer_added', line: quote(text) } }));
}

function silencersIn(path: string, text: string | null): Silencer[] {
  if (text === null || (text.search(COMMENT) < 0 && text.search(ANNOTATION) < 0)) return [];
  const syntax = syntaxOf(path);
  const matches = [
    ...(syntax ? blank(text, syntax, { keepComments: true }) : text).matchAll(COMMENT),
    ...(syntax ? blank(text, syntax) : text).matchAll(ANNOTATION),
  ];
  return matches.map(({ 0: { length }, index }) => {
    const found = text.slice(index, index + length);
    const lineStart = text.slice(Math.max(0, index - 300), index).replace(/^[\s\S]*\n/, '');
    const rest = text.slice(index, index + 600).split('\n', 2);
    const context = [lineStart, ...rest].join('').replace(/\s+/g, '');
    const meaning = found.replace(/ (?:--|\/\/) .*|(?<=@ts-[a-z-]+)[: ].*|(?<=biome-ignore \S+): .*/, '');
    return { path, text: found, meaning: meaning.replace(/\s+/g, ''), context };
  });
}
