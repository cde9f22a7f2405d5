// Runs the set-up and the checks as a fresh clone of the branch would. The other checkouts differ from one: they have a
// copy of the user's dependency folders, their `HEAD` is the baseline, and their changed files are newer than the rest.
import type { Doubt } from '../../protocol/ledger/evidence/doubts.ts';
import type { Weakening } from '../../protocol/ledger/evidence/weakening.ts';
import { type CheckRun, checkCommands, setupOf, termsKey } from '../../protocol/ledger/ledger.ts';
import { SetupFailed, type Workspace } from '../../workspace/workspace.ts';
import type { RefereeAttempt } from '../attempt.ts';
import { judged, patienceOf, setupFailureOf, withReferee } from '../clean-runs.ts';

export interface CloneOutcome {
  /** Present if everything passed. */
  runs?: CheckRun[];
  doubts: Doubt[];
  weakenings: Weakening[];
}

const OUTPUT_TAIL_CHARS = 2000;

const baselineFailures = new WeakMap<Workspace, { key: string; failed: string[] | 'setup' }>();

export async function tryFreshClone(attempt: RefereeAttempt): Promise<CloneOutcome> {
  const { ledger } = attempt;
  const folders = ledger.checks[0]?.copied ?? [];
  if (ledger.checks.length === 0) return { doubts: [], weakenings: [] };
  const runs = await runInClone(attempt, ledger.tree);
  const failures = runs.filter(({ passed }) => !passed);
  if (failures.length === 0)
    return { runs: runs.map((run) => ({ ...run, copied: folders })), doubts: [], weakenings: [] };

  const before = await failedOnBaseline(attempt);
  // A check that calls git itself may be meant for an uncommitted change, and the worker cannot alter that.
  const isNew = ({ command, exitCode }: CheckRun): boolean =>
    exitCode !== null && before !== 'setup' && !before.includes(command) && !/\bgit\s/.test(command);
  const commands = failures.filter((run) => !isNew(run)).map(({ command }) => command);
  const doubt: Doubt =
    folders.length > 0 ? { kind: 'copied_dependencies', folders, commands } : { kind: 'fails_in_clone', commands };
  return {
    doubts: commands.length > 0 ? [doubt] : [],
    weakenings: failures.filter(isNew).map((run) => ({
      concern: 'fresh_clone',
      subject: run.command,
      evidence: [{ kind: 'fails_in_clone', folders, output: run.output.slice(-OUTPUT_TAIL_CHARS).toWellFormed() }],
    })),
  };
}

async function failedOnBaseline(attempt: RefereeAttempt): Promise<string[] | 'setup'> {
  const { workspace, ledger, baseline } = attempt;
  const commands = checkCommands(ledger);
  const key = JSON.stringify([termsKey(ledger), setupOf(ledger.terms), commands]);
  const known = baselineFailures.get(workspace);
  if (known?.key === key) return known.failed;
  const failures = (await runInClone(attempt, baseline.tree)).filter(({ passed }) => !passed);
  const names = failures.map(({ command }) => command);
  const failed = names.every((command) => commands.includes(command)) ? names : 'setup';
  baselineFailures.set(workspace, { key, failed });
  return failed;
}

/** If set-up fails, its failure is the only run. */
function runInClone(attempt: RefereeAttempt, tree: string): Promise<CheckRun[]> {
  const { ledger } = attempt;
  const ground = { tree, freshSetup: true, seconds: patienceOf(ledger), isWatched: tree === ledger.tree };
  return withReferee(attempt, (referee) => referee.runChecks(ground, checkCommands(ledger)), 'clone').then(
    (runs) => runs.map((run) => judged(ledger, run)),
    (error) => {
      if (!(error instanceof SetupFailed)) throw error;
      return [setupFailureOf(error)];
    },
  );
}
