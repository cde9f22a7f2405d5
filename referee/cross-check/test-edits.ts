// Tells what a change did to one file of tests: whether it gave it new cases, and what it did to those that were there.
import type { Alteration } from '../../protocol/ledger/evidence/weakening.ts';
import { difference, quoteLines } from '../weakening/evidence.ts';
import { IMPORT, importsIn } from '../weakening/imports.ts';
import type { Language } from '../weakening/languages.ts';
import { blank, type Outline, outline } from '../weakening/outline.ts';
import { pairUp } from '../weakening/pairing.ts';
import { linesOfCode } from './file-kinds.ts';

export interface TestEdits {
  /** Whether it adds or edits cases. */
  hasNewTests: boolean;
  addedCases: string[];
  /** The cases that were edited or removed. */
  alteredCases: string[];
  /** What happened to the tests that were there. Null if it only adds tests. Adding more leaves it the same. */
  alteration: Alteration | null;
}

/** What may stand between new cases without touching the old ones: brackets, imports, annotations and suites. */
const SCAFFOLD =
  /^(?:[\s{}()[\],;]*$|end$|(?!return|exit)[\w./"-]+,?$|@(?:pytest\.mark\.param|Test|Param|Display)|#\[|(?:describe|context|suite|class|mod|package)\b)/;
/** What a new file can do to the tests in other files. */
const REACHES_OTHER_FILES =
  /^func (?:TestMain|init)\(|\bsys\.modules\b|^(?:os\._exit|sys\.exit|process\.exit)\(|^(?!module\.|exports\.)\w+(?:\.\w+){1,5} = .*/gm;

const trimmedLines = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);
const words = (line: string): string[] => line.match(/[\w$]+/g) ?? [];

export function testEdits(path: string, before: string | null, after: string, language?: Language): TestEdits {
  const { lost, gained } = pairUp(linesOfCode(path, before ?? ''), linesOfCode(path, after), [(line) => line]);
  const outlineOf = (text: string): Pick<Outline, 'cases' | 'frame'> =>
    language ? outline(path, text, language) : { cases: [], frame: text };
  const [was, is] = [outlineOf(before ?? ''), outlineOf(after)];
  const cases = pairUp(was.cases, is.cases, [({ name, body }) => `${name}\0${body}`, ({ name }) => name]);
  const edited = cases.pairs.filter(([old, now]) => difference([old.code], [now.code]) !== null);

  const frame = pairUp(trimmedLines(was.frame), trimmedLines(is.frame), [(line) => line]);
  const importsOf = (text: string): Set<string> => new Set(importsIn(text).map(({ from }) => from));
  const [importedBefore, importedNow] = [importsOf(before ?? ''), importsOf(after)];
  const usedBefore = new Set(words(language ? blank(before ?? '', language) : (before ?? '')));
  // A new import leaves the old tests alone only if it brings in a name that they do not use.
  const redirects = (line: string): boolean =>
    importsIn(line).some(({ name, from }) => !importedBefore.has(from) && (name === '' || usedBefore.has(name)));
  const isSubstance = (line: string): boolean => (IMPORT.test(line) ? redirects(line) : !SCAFFOLD.test(line));
  const isLost = (line: string): boolean =>
    !IMPORT.test(line) || importsIn(line).some(({ from }) => !importedNow.has(from));
  // Comments count here, because some are tests: Go's `// Output:`, or `// @ts-expect-error`.
  const lostLines = pairUp(textLines(before ?? ''), textLines(after), [(line) => line]).lost.filter(isLost);

  // In Python, a second test of the same name replaces the first.
  const oldNames = new Set(was.cases.map(({ name }) => name));
  const shadowing = path.endsWith('.py') ? cases.gained.filter(({ name }) => oldNames.has(name)) : [];

  const alteration: Alteration | null =
    before === null
      ? difference([], after.match(REACHES_OTHER_FILES) ?? [])
      : (difference(
          [...frame.lost.filter(isLost), ...[...edited.map(([old]) => old), ...cases.lost].flatMap(codeLines)],
          [...frame.gained.filter(isSubstance), ...[...edited.map(([, now]) => now), ...shadowing].flatMap(codeLines)],
        ) ?? (lostLines.length > 0 ? { kind: 'lost', lines: quoteLines(lostLines) } : null));
  const isReformatted = difference(lost, gained) === null;
  return {
    hasNewTests: !isReformatted && gained.some((line) => !IMPORT.test(line)),
    addedCases: cases.gained.map(({ name }) => name),
    alteredCases: [...edited.map(([old]) => old), ...cases.lost].map(({ name }) => name),
    alteration,
  };
}

const codeLines = ({ code }: { code: string }): string[] => trimmedLines(code);
const textLines = (text: string): string[] => text.split('\n').filter((line) => line.trim() !== '');
