// Tests the tests of a change: the new ones should fail on the old code, and the old ones pass on the new code.
import type { CrossCheck } from '../../protocol/ledger/evidence/cross-check.ts';
import { tryNewTests } from './new-tests.ts';
import { tryOldTests } from './old-tests.ts';
import { splitChange } from './split.ts';
import type { Trial } from './trial.ts';

/** Calls `run` at most twice for the new tests and four times for the old ones, one call at a time. */
export async function crossCheck(trial: Trial): Promise<CrossCheck> {
  if (trial.checks.length === 0) {
    return { newTestsFailOnOldCode: null, oldTestsPassOnNewCode: null, objections: [], notDone: [] };
  }
  const split = await splitChange(trial.workspace, trial.baselineTree, trial.tree, trial.checks);
  const newTests = await tryNewTests(trial, split);
  const oldTests = await tryOldTests(trial, split);
  const bent = new Set(oldTests.objections.map(({ path }) => path));
  return {
    newTestsFailOnOldCode: newTests.asExpected,
    oldTestsPassOnNewCode: oldTests.asExpected,
    objections: [...oldTests.objections, ...newTests.objections.filter(({ path }) => !bent.has(path))],
    notDone: [
      ...newTests.notDone,
      ...oldTests.notDone,
      ...split.notSplit.map((path) => ({ kind: 'not_split', path }) as const),
    ],
  };
}
