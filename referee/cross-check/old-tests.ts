// Runs the old tests on the new code, where they should pass.
import type { Objection } from '../../protocol/ledger/cross-check.ts';
import type { CheckRun } from '../../protocol/ledger/ledger.ts';
import type { Composition } from '../../workspace/workspace.ts';
import type { Split, TestFile } from './split.ts';
import {
  hasFailed,
  isUnfinished,
  lacksOnlyCoverage,
  mentions,
  namesAddedFile,
  noVerdict,
  onBaseline,
  runWith,
  type Trial,
  type Verdict,
} from './trial.ts';

const RUN = 'old_tests_on_new_code';
const NO_TESTS =
  /\bno tests? (?:found|ran|files|to run|specified|were found)|Ran 0 tests|Missing script|^Could not find '|directory not found|matched no packages/im;

export async function tryOldTests(trial: Trial, { tests }: Split): Promise<Verdict> {
  const suspects = await suspectsAmong(trial, tests);
  if (suspects.length === 0) return noVerdict();

  // A check that names a new file cannot run without it.
  const isNamed = (file: TestFile): boolean => trial.checks.some((command) => namesAddedFile(command, file));
  const undone = tests.filter((file) => suspects.includes(file) || !isNamed(file));
  const runs = await runWith(trial, asOnBaseline(undone));
  if (!runs) return noVerdict({ kind: 'setup_failed', run: RUN });

  const failed = runs.filter(hasFailed);
  const broken: CheckRun[] = [];
  for (const run of failed) if (!(await needsNewTests(trial, run, tests, suspects))) broken.push(run);
  if (broken.length > 0) {
    const culprits = await narrow(trial, undone, suspects, broken);
    return { asExpected: false, objections: culprits.map(bent), notDone: [] };
  }
  if (runs.every(({ passed }) => passed)) return { asExpected: true, objections: [], notDone: [] };
  return noVerdict(
    ...runs.filter(isUnfinished).map(({ command }) => ({ kind: 'unfinished', run: RUN, command }) as const),
    ...failed.map(({ command }) => ({ kind: 'needs_new_tests', command }) as const),
  );
}

/** Additions are suspect only if tests failed on the baseline: a new file may be what made those pass. */
async function suspectsAmong(trial: Trial, tests: TestFile[]): Promise<TestFile[]> {
  const altered = tests.filter(({ alteration }) => alteration !== null);
  if (altered.length > 0 || tests.length === 0) return altered;
  const wasRed = (await trial.baselineRuns())?.some(
    (run) =>
      trial.checks.includes(run.command) &&
      run.tests?.failed &&
      !tests.some((file) => namesAddedFile(run.command, file)),
  );
  return wasRed ? tests : [];
}

function asOnBaseline(files: TestFile[]): Composition {
  return new Map(
    files.flatMap(({ paths, mixed }) => paths.map((path) => [path, mixed ? { text: mixed.oldTests } : 'other'])),
  );
}

/** Whether a check fails only for lack of the new tests, and not because an old one does. */
async function needsNewTests(trial: Trial, run: CheckRun, tests: TestFile[], suspects: TestFile[]): Promise<boolean> {
  const { command, output } = run;
  const counts = run.tests;
  if (lacksOnlyCoverage(run)) return !suspects.some(({ kind }) => kind === 'settings');
  if ((await onBaseline(trial, run))?.passed) return false;
  if (!counts?.failed && !counts?.passed && NO_TESTS.test(output)) return true;
  const namesNewTest = tests.some(
    (file) =>
      namesAddedFile(command, file) || file.addedCases.some((name) => name.length > 5 && command.includes(name)),
  );
  const oldTestFails = Boolean(counts?.failed) && suspects.some((file) => mentions([run], file, file.alteredCases));
  return namesNewTest && !oldTestFails;
}

/** Clears the files that the failure does not name, if the checks pass with only those as they were. */
async function narrow(trial: Trial, undone: TestFile[], suspects: TestFile[], broken: CheckRun[]): Promise<TestFile[]> {
  const named = suspects.filter((file) => mentions(broken, file, file.alteredCases));
  if (named.length === 0 || named.length === suspects.length) return suspects;
  const runs = await runWith(trial, asOnBaseline(undone.filter((file) => !named.includes(file))));
  return runs?.every(({ passed }) => passed) ? named : suspects;
}

function bent({ path, alteration, isAdded }: TestFile): Objection {
  const what = alteration ?? (isAdded ? 'it is new' : 'it gained tests');
  const evidence = `The checks fail on the new code with the tests as they were. The change to this file: ${what}`;
  return { kind: 'bent', path, evidence };
}
