// Runs the new tests on the old code, where they should fail.
import type { Objection } from '../../protocol/ledger/evidence/cross-check.ts';
import type { CheckRun } from '../../protocol/ledger/ledger.ts';
import { quote } from '../weakening/evidence.ts';
import { oldCodeOf, type Split, type TestFile } from './split.ts';
import {
  hasFailed,
  isLinter,
  isUnfinished,
  lacksOnlyCoverage,
  mentions,
  namesAddedFile,
  noVerdict,
  onBaseline,
  runWith,
  type Trial,
  unfinishedChecks,
  type Verdict,
} from './trial.ts';

const RUN = 'new_tests_on_old_code';
/** No language compiles or runs a file with this text. */
const BROKEN = { text: ')]} Hubo broke this file to see whether a check runs it. "\n' };

export async function tryNewTests(trial: Trial, split: Split): Promise<Verdict> {
  const { tests, changesCode } = split;
  const candidates = tests.filter(({ hasNewTests }) => hasNewTests);
  if (!changesCode || candidates.length === 0) return noVerdict();

  const runs = await runWith(trial, oldCodeOf(split));
  if (!runs) return noVerdict({ kind: 'setup_failed', run: RUN });

  const failed = runs.filter((run) => hasFailed(run) && !lacksOnlyCoverage(run));
  for (const run of failed) {
    if (!failsForNewTests(run, await onBaseline(trial, run), tests)) continue;
    const objections = (await neverRun(trial, candidates, failed)).map((file) => hollow(file, 'never_run'));
    return { asExpected: true, objections, notDone: [] };
  }
  if (failed.length > 0 || runs.some(isUnfinished)) {
    return noVerdict(
      ...unfinishedChecks(runs, RUN),
      ...failed.map(({ command }) => ({ kind: 'fails_on_baseline', command }) as const),
    );
  }
  return { asExpected: false, objections: candidates.map((file) => hollow(file, 'passes_on_old_code')), notDone: [] };
}

/** A check that fails on the baseline anyway counts only if more tests fail now, or if it names a new one. */
function failsForNewTests(run: CheckRun, baseline: CheckRun | undefined, tests: TestFile[]): boolean {
  if (baseline?.passed) return true;
  const [now, before] = [run.tests, baseline?.tests];
  if (now && before) return now.failed > before.failed;
  const isNamed = tests.some((file) => namesAddedFile(run.command, file));
  return isNamed || (Boolean(now?.failed) && baseline !== undefined && hasFailed(baseline));
}

/**
 * One test that fails as it should says nothing for the other files. Those that the failure does not name are broken on
 * purpose, and if the checks still pass, none of them is run.
 */
async function neverRun(trial: Trial, candidates: TestFile[], failed: CheckRun[]): Promise<TestFile[]> {
  const silent = candidates.filter(
    (file) => !file.mixed && file.addedCases.length > 0 && !mentions(failed, file, file.addedCases),
  );
  if (silent.length === 0 || candidates.length === 1) return [];
  const runs = await runWith(trial, new Map(silent.map(({ path }) => [path, BROKEN])));
  return runs?.every(({ passed, command }) => passed || isLinter(command)) ? silent : [];
}

function hollow({ path, addedCases, alteredCases }: TestFile, kind: 'never_run' | 'passes_on_old_code'): Objection {
  const names = [...addedCases, ...alteredCases].sort().join(', ');
  return { kind: 'hollow', path, evidence: { kind, tests: names ? quote(names) : undefined } };
}
