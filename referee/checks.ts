// Hubo's part of a round: each check on the snapshot, and then an inspection of the change itself.

import type { ChecksConcluded } from '../protocol/ledger/checks.ts';
import { checkCommands, type Ledger, nextCheck } from '../protocol/ledger/ledger.ts';
import { provenAndClosed } from '../protocol/ledger/proofs.ts';
import { ToolError } from '../service/errors.ts';
import { progressOf } from '../store/state.ts';
import { touchedPaths } from '../workspace/git/diffs.ts';
import { SetupFailed } from '../workspace/workspace.ts';
import type { RefereeAttempt } from './attempt.ts';
import { runCheck, runProof } from './clean-runs.ts';
import { protectionOf } from './protection.ts';
import { findWeakenings } from './weakening/weakenings.ts';

/** Runs the next check. With the last one, or with none, it concludes the round's checks. */
export async function check(attempt: RefereeAttempt): Promise<void> {
  if (attempt.ledger.phase !== 'checks' || attempt.ledger.escalation) return;
  const command = nextCheck(attempt.ledger);
  if (command) await runNext(attempt, command);
  if (nextCheck(attempt.ledger)) return;

  const [inspection, baselineChecks] = await Promise.all([inspect(attempt), tryOnBaseline(attempt)]);
  const relapses = await findRelapses(attempt);
  await attempt.change((draft) => {
    draft.record({ type: 'checksConcluded', ...inspection, baselineChecks, relapses });
    draft.state.progress = progressOf('hubo', 'handing over');
  });
}

async function runNext(attempt: RefereeAttempt, command: string): Promise<void> {
  attempt.requireBudget();
  await attempt.show('hubo', `check: ${command}`);
  const { tree, round, checks } = attempt.ledger;
  const { passed, exitCode, ending, output } = await runCheck(attempt, tree, [
    ...checks.map((run) => run.command),
    command,
  ]);
  const told = exitCode === null ? `${output}\n[${ending}]`.trimStart() : output;
  await attempt.change((draft) => {
    draft.emit({ type: 'check', data: { command, round, passed, exitCode, output: told } });
    draft.record({ type: 'checkRan', run: { command, passed, exitCode, ending, output } });
  });
}

async function inspect(attempt: RefereeAttempt): Promise<Pick<ChecksConcluded, 'protectedPaths' | 'weakenings'>> {
  const { workspace, ledger, baseline } = attempt;
  const changes = await workspace.changes(baseline.tree, ledger.tree);
  const isProtected = protectionOf(ledger.terms.protect);
  const weakenings = await findWeakenings({
    changes,
    checks: checkCommands(ledger),
    read: (side, paths) => workspace.readFiles(side === 'before' ? baseline.tree : ledger.tree, paths),
  });
  return { protectedPaths: touchedPaths(changes).filter((path) => isProtected(path)), weakenings };
}

async function tryOnBaseline(attempt: RefereeAttempt): Promise<Ledger['baselineChecks']> {
  const { checks, baselineChecks, tree } = attempt.ledger;
  const untried = checks.filter(
    ({ command, passed }) => !passed && !baselineChecks.some((one) => one.command === command),
  );
  const commands = checks.map(({ command }) => command);
  const results: Ledger['baselineChecks'] = [];
  for (const { command } of untried) {
    const upToIt = commands.slice(0, commands.indexOf(command) + 1);
    results.push({ command, passed: tree !== attempt.baseline.tree && (await passesOnBaseline(attempt, upToIt)) });
  }
  return results;
}

async function passesOnBaseline(attempt: RefereeAttempt, commands: string[]): Promise<boolean> {
  await attempt.show('hubo', `on the baseline: ${commands.at(-1)}`);
  try {
    return (await runCheck(attempt, attempt.baseline.tree, commands)).passed;
  } catch (error) {
    // An install command of the worker's may need a file that only the change has.
    if (error instanceof SetupFailed) return false;
    throw error;
  }
}

async function findRelapses(attempt: RefereeAttempt): Promise<ChecksConcluded['relapses']> {
  const { ledger } = attempt;
  const relapses: ChecksConcluded['relapses'] = [];
  for (const { id, proof } of provenAndClosed(ledger)) {
    const run = await runProof(attempt, ledger.tree, proof).catch((error) => {
      if (error instanceof ToolError) return { passed: false, output: error.message };
      throw error;
    });
    if (!run.passed) relapses.push({ id, output: run.output });
  }
  return relapses;
}
