// Follows each test case through the change, across files, and reports those that were removed, lost their assertions
// or gained a marker such as `skip`.
import type { Evidence } from '../../protocol/ledger/evidence/weakening.ts';
import type { Change } from '../../workspace/workspace.ts';
import { quote, type Sighting } from './evidence.ts';
import { languageOf } from './languages.ts';
import { type Case, type Marker, type Outline, outline } from './outline.ts';
import { type Pairing, pairUp } from './pairing.ts';
import { pairCases, wordsOf } from './renames.ts';
import type { Versions } from './versions.ts';

interface TestFile extends Change {
  before: Outline | undefined;
  after: Outline | undefined;
}

export async function weakenedTests(changes: Change[], versions: Versions): Promise<Sighting[]> {
  const relevant = changes.filter(({ path, oldPath }) => languageOf(path) ?? languageOf(oldPath));
  const files = await Promise.all(relevant.map((change) => readTestFile(change, versions)));
  const pairing = pairCases(files.flatMap(casesBefore), files.flatMap(casesAfter));
  return [...removals(files, pairing), ...lostAssertions(pairing), ...newMarkers(files, pairing)];
}

async function readTestFile(change: Change, versions: Versions): Promise<TestFile> {
  const outlineOf = async (path: string, side: 'before' | 'after') => {
    const language = languageOf(path);
    const text = language && (await versions[side](path));
    return language && typeof text === 'string' ? outline(change.path, text, language) : undefined;
  };
  const [before, after] = await Promise.all([
    change.status === 'added' ? undefined : outlineOf(change.oldPath, 'before'),
    change.status === 'deleted' ? undefined : outlineOf(change.path, 'after'),
  ]);
  return { ...change, before, after };
}

/**
 * Helpers and product code assert things too, so a file with no cases counts only if its name says that it is a test.
 */
const namedAsTest = /(?:^|\/)(?![^/]*(?:helper|util|conftest))[^/]*(?:test|spec|\.bats)[^/]*$/i;

function casesBefore({ oldPath, before, after }: TestFile): Case[] {
  return before?.script && !after && namedAsTest.test(oldPath) ? [before.script] : (before?.cases ?? []);
}

function casesAfter({ before, after }: TestFile): Case[] {
  return after?.script && !before ? [after.script] : (after?.cases ?? []);
}

const title = ({ name, body }: Case) => quote(name || body);

function removals(files: TestFile[], pairing: Pairing<Case>): Sighting[] {
  const lost = new Set(pairing.lost);
  return files.flatMap((file) => {
    const gone = casesBefore(file).filter((test) => lost.has(test));
    const cases = gone
      .filter((test) => test !== file.before?.script)
      .map((test): Evidence => ({ kind: 'test_removed', test: title(test) }));
    if (file.after || gone.length === 0) return cases.map((evidence) => ({ path: file.path, evidence }));
    const whole: Evidence =
      file.status === 'deleted' ? { kind: 'test_file_removed' } : { kind: 'test_file_renamed', to: quote(file.path) };
    return [whole, ...cases].map((evidence) => ({ path: file.oldPath, evidence }));
  });
}

/** Cases that lost every assertion and gained nothing, such as a call to a helper, in its place. */
function lostAssertions({ pairs }: Pairing<Case>): Sighting[] {
  return pairs
    .filter(([before, after]) => before.asserts && !after.asserts)
    .filter(([before, after]) => {
      const had = wordsOf(before.body);
      return [...wordsOf(after.body)].every((word) => had.has(word));
    })
    .map(([, after]) => ({ path: after.file, evidence: { kind: 'assertions_lost', test: title(after) } }));
}

function newMarkers(files: TestFile[], { pairs }: Pairing<Case>): Sighting[] {
  const pairOf = new Map(pairs.flatMap((pair, index) => pair.map((test) => [test, index] as const)));
  // When a case is added or removed, its marker may have moved to or from its suite, so those share one key.
  const place = ({ owner }: Marker) => (owner && pairOf.get(owner)) ?? 'elsewhere';
  const { gained } = pairUp(
    files.flatMap(({ before }) => before?.markers ?? []),
    files.flatMap(({ after }) => after?.markers ?? []),
    [(marker) => `${marker.file}\0${place(marker)}\0${marker.text}`, (marker) => `${place(marker)}\0${marker.text}`],
  );
  const hadTests = new Set(files.filter((file) => file.before && casesBefore(file).length > 0).map(({ path }) => path));
  return gained
    .filter(
      ({ onlyOnExistingTests, owner, file }) =>
        !onlyOnExistingTests || (owner ? pairOf.has(owner) : hadTests.has(file)),
    )
    .map(({ file, text, owner }) => ({
      path: file,
      evidence: { kind: 'marker_added', marker: quote(text), test: owner && title(owner) },
    }));
}
