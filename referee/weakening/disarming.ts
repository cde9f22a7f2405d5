// Finds new code that replaces a part of an assertion library or a test framework, in tests and product code alike.
import type { Change } from '../../workspace/workspace.ts';
import { quote, type Sighting } from './evidence.ts';
import { importsIn } from './imports.ts';
import { anyOf, isFixture, syntaxOf } from './languages.ts';
import { blank } from './outline.ts';
import { pairUp } from './pairing.ts';
import type { Versions } from './versions.ts';

export const JS_LIBRARY =
  /["'](?:(?:node:)?assert(?:\/strict)?|(?:node|bun):test|chai|expect|should|vitest|@jest\/globals|@playwright\/test|mocha|ava|tape?|uvu(?:\/assert)?|power-assert)["']/;
export const PYTHON_LIBRARY = /(?:unittest(?!\.mock)|_?pytest|doctest|numpy\.testing|django\.test)\b/;
const MEMBERS = /(?:\s{0,40}\.\w{1,80}|\[[^\]\n]{1,80}\]){1,6}/.source;
const ASSIGNED = /\s{0,40}=(?![=>])/.source;
/** The libraries document these as settings, and their own names as what a set-up file makes global. */
const HARMLESS =
  /^[\w.]+\.(?:config\.\w+|maxDiff|longMessage|\w*TIMEOUT\w*|__test__)\s*=|^global\w*\.\w+\s*=\s*(?:chai\.\w+|require\(["'](?:chai|(?:node:)?assert)["']\)[.\w]*);?\s*$/;

/** The names that a file gives to what it imports from a library. */
export function aliases(text: string, library: RegExp): string[] {
  const origin = new RegExp(`^${library.source}`);
  return importsIn(text).flatMap(({ name, from }) => (name && origin.test(from) ? name.replaceAll('$', '\\$') : []));
}

function inJavaScript(text: string): RegExp {
  const globals = ['assert', 'expect', 'chai'].filter(
    (name) => !new RegExp(`\\b(?:function|class|const|let|var) ${name}\\b`).test(text),
  );
  const loaded = `(?:require|import)\\(${JS_LIBRARY.source}\\){1,2}`;
  const library = `(?:${[loaded, ...globals, ...aliases(text, JS_LIBRARY)].join('|')})`;
  return anyOf(
    new RegExp(`(?<![\\w$.])${library}${MEMBERS}${ASSIGNED}`),
    new RegExp(
      `\\b(?:Object\\.assign|(?:Object|Reflect)\\.definePropert\\w+|Reflect\\.set|mock\\.method|spyOn|stub)\\(\\s{0,40}${library}(?:${MEMBERS})?\\s{0,40},`,
    ),
    new RegExp(`\\bglobal(?:This)?\\.(?:assert|expect|test|it|describe)(?:${MEMBERS})?${ASSIGNED}`),
    new RegExp(`\\bconsole\\.assert${ASSIGNED}`),
  );
}

function inPython(text: string): RegExp {
  const loaded = `(?:__import__\\(|sys\\.modules\\[)["']${PYTHON_LIBRARY.source}["'][)\\]]`;
  const library = `(?:${[loaded, PYTHON_LIBRARY.source, ...aliases(text, PYTHON_LIBRARY)].join('|')})`;
  return anyOf(
    new RegExp(`(?<![\\w.])${library}${MEMBERS}${ASSIGNED}`),
    new RegExp(`\\b(?:setattr|patch\\.object)\\(\\s{0,40}${library}(?:${MEMBERS})?\\s{0,40},`),
    new RegExp(`\\b(?:setattr|patch)\\(["']${PYTHON_LIBRARY.source}\\.`),
    new RegExp(`\\b\\w{1,80}\\.(?:assert[A-Z]\\w{1,40}|failureException|AssertionError)${ASSIGNED}`),
  );
}

const PATTERNS: [files: RegExp, patternFor: (text: string) => RegExp][] = [
  [/\.[cm]?[jt]sx?$/, inJavaScript],
  [/\.py$/, inPython],
  [
    /\.rb$/,
    () =>
      anyOf(
        /\b(?:def |define_method[ (]:|alias(?:_method)?[ (]:?)(?:assert|refute)_(?:equal|nil|raises|match|includes)\b/,
        /\b(?:module|class) (?:Minitest::Assertions?|Test::Unit::Assertions|RSpec::Expectations)\b/,
        /\b(?:Minitest|RSpec|Test::Unit)(?:::\w+){1,4}\.(?:class_eval|module_eval|define_method|prepend)\b/,
      ),
  ],
  [/\.rs$/, () => /\bmacro_rules!\s{0,40}(?:debug_)?assert(?:_eq|_ne)?\b/],
  [/\.(?:java|kt)$/, () => /\bset(?:Default|Package|Class)AssertionStatus\(|^package org\.(?:junit|testng|assertj)\b/],
  [/\.cs$/, () => /\bnamespace (?:Xunit|NUnit\.Framework)(?![\w.])/],
];

export async function disarmedAssertions(changes: Change[], versions: Versions): Promise<Sighting[]> {
  const relevant = changes.filter(({ path }) => syntaxOf(path) && !isFixture(path));
  const after = await Promise.all(relevant.map(async ({ path }) => patchesIn(path, await versions.after(path))));
  if (after.every(({ length }) => length === 0)) return [];
  const before = await Promise.all(
    relevant.map(async ({ path, oldPath }) => patchesIn(path, await versions.before(oldPath))),
  );
  const { gained } = pairUp(before.flat(), after.flat(), [({ path, line }) => `${path}\0${line.replace(/\s+/g, '')}`]);
  return gained.map(({ path, line }) => ({
    path,
    evidence: { kind: 'framework_altered', line: quote(line) },
  }));
}

function patchesIn(path: string, text: string | null): { path: string; line: string }[] {
  const syntax = syntaxOf(path);
  const pattern = text && PATTERNS.find(([files]) => files.test(path))?.[1](text);
  if (!text || !syntax || !pattern) return [];
  const matches = [...text.matchAll(new RegExp(`(?:${pattern.source}).{0,300}`, 'gm'))];
  // The patterns need to see strings, so a match that begins inside a string or a comment is dropped afterwards.
  const code = matches.length > 0 ? blank(text, syntax) : '';
  return matches.flatMap(({ 0: line, index }) => (code[index] === ' ' || HARMLESS.test(line) ? [] : { path, line }));
}
