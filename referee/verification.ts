// The runs that a verdict waits for: the checks after a set-up of this very tree, and the cross-check.

import type { StoredEvent } from '../protocol/api/session.ts';
import type { ChecksConcluded } from '../protocol/ledger/evidence/checks.ts';
import type { TargetChecked, Verified } from '../protocol/ledger/evidence/side-runs.ts';
import type { Ledger } from '../protocol/ledger/ledger.ts';
import { type CheckRun, checkCommands, setupOf } from '../protocol/ledger/ledger.ts';
import { MODES } from '../protocol/ledger/modes.ts';
import { hiddenFailuresText } from '../protocol/text/hubo-findings.ts';
import { SetupFailed } from '../workspace/workspace.ts';
import type { RefereeAttempt } from './attempt.ts';
import { baselineRunsOf } from './baseline-run.ts';
import { nullIfSetupFailed, runFresh, setupFailureOf } from './clean-runs.ts';
import { cloneDoubtsOf } from './clone-doubts.ts';
import { crossCheck } from './cross-check/cross-check.ts';
import { filesToWatch } from './rewritten-files.ts';
import { findWeakenings } from './weakening/weakenings.ts';

export async function verify(attempt: RefereeAttempt, key: string): Promise<Verified> {
  const { ledger, baseline, workspace } = attempt;
  const event: Verified = { type: 'verified', key, reruns: [], setupFailure: null, crossCheck: null };
  const isSetUp = ledger.checks.length > 0 && ledger.checks.every(({ hasOwnSetup }) => hasOwnSetup);
  if (!isSetUp && MODES[ledger.mode].gatesOnChecks) {
    try {
      const watched = await filesToWatch(workspace, baseline.tree, ledger);
      const runs = await runFresh(attempt, ledger.tree, checkCommands(ledger), watched);
      event.reruns = runs.map((run) => judged(ledger, run));
    } catch (error) {
      if (!(error instanceof SetupFailed)) throw error;
      return { ...event, setupFailure: setupFailureOf(error) };
    }
    if (event.reruns.some(({ passed }) => !passed)) return event;
  }

  event.doubts = await cloneDoubtsOf(attempt);
  const checks = ledger.checks.filter(({ passed }) => passed).map(({ command }) => command);
  event.crossCheck = await crossCheck({
    workspace,
    baselineTree: baseline.tree,
    tree: ledger.tree,
    checks,
    baselineRuns: () => baselineRunsOf(attempt, checks),
    run: (tree) =>
      runFresh(attempt, tree, checks).then((runs) => runs.map((run) => judged(ledger, run)), nullIfSetupFailed),
  });
  return event;
}

/** In a review the checks run once, and what they show goes to both roles as facts. */
export async function checkTarget(attempt: RefereeAttempt, key: string): Promise<TargetChecked> {
  const { tree, terms } = attempt.ledger;
  const running = terms.checks.length ? runFresh(attempt, tree, terms.checks) : Promise.resolve([]);
  const [weakenings, runs] = await Promise.all([
    weakeningsInFiles(attempt),
    running.catch((error) => {
      if (!(error instanceof SetupFailed)) throw error;
      return [setupFailureOf(error)];
    }),
  ]);
  return { type: 'targetChecked', key, runs: runs.map((run) => judged(attempt.ledger, run)), weakenings };
}

export async function weakeningsInFiles({
  workspace,
  ledger,
  baseline,
}: RefereeAttempt): Promise<ChecksConcluded['weakenings']> {
  return findWeakenings({
    changes: await workspace.changes(baseline.tree, ledger.tree),
    checks: checkCommands(ledger),
    setup: setupOf(ledger.terms).map(({ command }) => command),
    read: (side, paths) => workspace.readFiles(side === 'before' ? baseline.tree : ledger.tree, paths),
  });
}

/** A script can hide its runner's exit code, so a check also fails if it counts more failed tests than the baseline did. */
export function judged({ baselineChecks }: Ledger, run: CheckRun): CheckRun {
  const failed = run.tests?.failed ?? 0;
  const failedBefore = baselineChecks.find(({ command }) => command === run.command)?.tests?.failed ?? 0;
  if (!run.passed || failed <= failedBefore) return run;
  return { ...run, passed: false, ending: hiddenFailuresText(run.ending, failed) };
}

export function checkEventOf(
  { command, passed, exitCode, ending, output, tests }: CheckRun,
  round: number,
): StoredEvent {
  const told = exitCode === null ? `${output}\n[${ending}]`.trimStart() : output;
  return { type: 'check', data: { command, round, passed, exitCode, output: told, tests } };
}
