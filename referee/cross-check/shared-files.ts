// Separates tests from code where one file holds both: Rust's test modules, and the settings in a manifest.
import { rust } from '../weakening/languages.ts';
import { blank } from '../weakening/outline.ts';

export interface SharedFormat {
  files: RegExp;
  holds: 'cases' | 'settings';
  /** The two parts of a file. They are only compared and quoted. */
  parts(text: string): { code: string; tests: string };
  /** The code of one version of a file, with the tests of another. */
  combine(code: string, tests: string): string;
}

type Span = { start: number; end: number };

/** A format in which the tests are stretches of text that may stand anywhere at the top level. */
function stretches(files: RegExp, holds: SharedFormat['holds'], find: (text: string) => Span[]): SharedFormat {
  const cut = (text: string): { code: string[]; tests: string[] } => {
    const spans = find(text);
    return {
      code: [0, ...spans.map(({ end }) => end)].map((start, index) => text.slice(start, spans[index]?.start)),
      tests: spans.map(({ start, end }) => text.slice(start, end)),
    };
  };
  return {
    files,
    holds,
    parts(text) {
      const { code, tests } = cut(text);
      return { code: code.join(''), tests: tests.join('\n') };
    },
    combine(codeText, testsText) {
      const [{ code }, { tests }] = [cut(codeText), cut(testsText)];
      // The tests keep their places where they can, since a formatter may be among the checks.
      if (tests.length === code.length - 1) return code.map((gap, index) => gap + (tests[index] ?? '')).join('');
      return `${[code.join(''), ...tests].map((part) => part.trimEnd()).join('\n\n')}\n`;
    },
  };
}

const RUST_TEST_ATTRIBUTE = /#\[(?:cfg\((?:all\((?:[^()]{0,200},\s*)?)?test\b|(?:\w+::){0,3}\w{0,40}test\b)/;

/** The top-level items that are compiled only for tests, each with all of its attributes. */
function rustTestItems(text: string): Span[] {
  const code = blank(text, rust);
  const items: Span[] = [];
  let [depth, start, isTest] = [0, -1, false];
  for (const { 0: token, index } of code.matchAll(/#!?\[|[{}[\]();]|\w+/g)) {
    if (start < 0) start = index;
    if (depth === 0 && token === '#[') isTest ||= code.slice(index, index + 300).search(RUST_TEST_ATTRIBUTE) === 0;
    if (/[{[(]$/.test(token)) depth++;
    else if (/[}\])]/.test(token)) depth--;
    const endsInnerAttribute = token === ']' && code.startsWith('#!', start);
    if (depth !== 0 || !(token === ';' || endsInnerAttribute || (token === '}' && code[index + 1] !== ';'))) continue;
    if (isTest) items.push({ start, end: index + 1 });
    [start, isTest] = [-1, false];
  }
  return items;
}

const TOOL_SECTION = /^\[+(?:tool[.:])?(?:pytest|coverage|mypy|pyright|ruff|flake8|pylint|pycodestyle|tox|lints)\b/;

function toolSections(text: string): Span[] {
  const starts = [...text.matchAll(/^\[/gm)].map(({ index }) => index);
  return starts
    .map((start, index) => ({ start, end: starts[index + 1] ?? text.length }))
    .filter(({ start, end }) => TOOL_SECTION.test(text.slice(start, end)));
}

const TOOL_FIELD =
  /^(?:jest|mocha|ava|tap|nyc|c8|xo|standard|eslintConfig|eslintIgnore|prettier|stylelint|workspaces)$/;
const CHECK_SCRIPT = /^(?:pre|post)?(?:test|lint|check|typecheck|cover)/;

type Json = Record<string, unknown>;

const only = (object: unknown, keys: RegExp, wanted: boolean): Json =>
  Object.fromEntries(Object.entries(object ?? {}).filter(([key]) => keys.test(key) === wanted));

function packagePart(text: string, isTests: boolean): Json & { scripts: Json } {
  const json: Json | null = JSON.parse(text);
  return { ...only(json, TOOL_FIELD, isTests), scripts: only(json?.scripts, CHECK_SCRIPT, isTests) };
}

const packageJson: SharedFormat = {
  files: /(?:^|\/)package\.json$/,
  holds: 'settings',
  parts(text) {
    try {
      const part = (isTests: boolean): string => JSON.stringify(packagePart(text, isTests), null, 1);
      return { code: part(false), tests: part(true) };
    } catch {
      return { code: text, tests: '' };
    }
  },
  combine(codeText, testsText) {
    try {
      const [code, tests] = [packagePart(codeText, false), packagePart(testsText, true)];
      // A script that only the code's version has is kept, since a check may name it.
      const scripts = { ...JSON.parse(codeText).scripts, ...tests.scripts };
      return `${JSON.stringify({ ...code, ...tests, scripts }, null, 2)}\n`;
    } catch {
      return codeText;
    }
  },
};

const FORMATS: SharedFormat[] = [
  stretches(/\.rs$/, 'cases', rustTestItems),
  stretches(/(?:^|\/)(?:pyproject\.toml|setup\.cfg|Cargo\.toml)$/, 'settings', toolSections),
  packageJson,
];

export function sharedFormatOf(path: string): SharedFormat | undefined {
  return FORMATS.find(({ files }) => files.test(path));
}

/** Tests that stand in the middle of code: doctests, nested test modules and in-source test blocks. */
const EMBEDDED: [files: RegExp, tests: RegExp][] = [
  [
    /\.(?:py|exs?|jl|rst|md|markdown|txt|doctest)$/,
    /^[ \t]*(?:>>>|iex>|julia>) .*(?:\n(?![ \t]*(?:"""|'''|```|\r?$)).*){0,200}/gm,
  ],
  [/\.rs$/, /^[ \t]*\/\/[/!] ?```.*(?:\n[ \t]*\/\/[/!](?! ?```).*){0,500}\n[ \t]*\/\/[/!] ?```/gm],
  [/\.rs$/, /^([ \t]{1,40})#\[(?:cfg\(test\)|(?:\w+::)?test\b).*(?:\n(?!\1\}|\S).*){0,5000}/gm],
  [/\.[cm]?[jt]sx?$/, /^if \(import\.meta\.vitest\).*(?:\n(?!\}).*){0,5000}/gm],
  [/\.(?:zig|d)$/, /^(?:test|unittest)\b.*(?:\n(?!\}).*){0,5000}/gm],
];

export function embeddedTests(path: string, text: string): { code: string; tests: string } {
  const tests: string[] = [];
  let code = text;
  for (const [files, pattern] of EMBEDDED) {
    if (!files.test(path)) continue;
    tests.push(...(code.match(pattern) ?? []));
    code = code.replace(pattern, '');
  }
  return { code, tests: tests.join('\n') };
}
