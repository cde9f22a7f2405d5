// Runs findings' proofs: those that a report brings or relies on, and those of closed findings.
import type { ChecksConcluded } from '../protocol/ledger/evidence/checks.ts';
import { proofRefusal, proofTestsOf, provenAndClosed } from '../protocol/ledger/evidence/proofs.ts';
import type { Proof } from '../protocol/ledger/reports.ts';
import type { Reported } from '../protocol/ledger/take-report.ts';
import { ToolError } from '../service/errors.ts';
import { SetupFailed } from '../workspace/workspace.ts';
import type { RefereeAttempt } from './attempt.ts';
import { type ProofRun, withReferee } from './clean-runs.ts';

/** Gives the reasons to refuse the report, and fills in the event's `proofResults`. */
export async function tryProofs(attempt: RefereeAttempt, { report, tree, proofResults }: Reported): Promise<string[]> {
  const refusals: string[] = [];
  for (const test of proofTestsOf(attempt.ledger, report, tree)) {
    await attempt.show('hubo', `proof: ${test.proof.command}`);
    const run = await tryProof(attempt, test.tree, test.proof);
    const refusal =
      run instanceof Error ? `The proof of ${test.name} cannot be run: ${run.message}` : proofRefusal(test, run, tree);
    if (refusal) refusals.push(refusal);
    else if (test.must === 'fail' && !(run instanceof Error)) proofResults.set(test.proof, { output: run.output });
  }
  if (refusals.length || tree === attempt.baseline.tree) return refusals;

  // Afterwards and together, since each change of tree can cost a set-up.
  for (const [proof, result] of proofResults) {
    const run = await tryProof(attempt, attempt.baseline.tree, proof);
    if (!(run instanceof Error)) result.failsOnBaseline = !run.passed;
  }
  return [];
}

/** A proof that can no longer be run shows nothing either, so it counts as failing. */
export async function findRelapses(attempt: RefereeAttempt): Promise<ChecksConcluded['relapses']> {
  const { ledger } = attempt;
  const relapses: ChecksConcluded['relapses'] = [];
  for (const { id, proof } of provenAndClosed(ledger)) {
    attempt.requireBudget();
    const run = await tryProof(attempt, ledger.tree, proof);
    if (run instanceof Error) relapses.push({ id, output: run.message });
    else if (!run.passed) relapses.push({ id, output: run.output });
  }
  return relapses;
}

/** Gives the error if the tree cannot be set up, or a file of the proof cannot be written. */
export function tryProof(attempt: RefereeAttempt, tree: string, proof: Proof): Promise<ProofRun | Error> {
  return withReferee(attempt, (referee) => referee.runProof(tree, proof)).catch((error) => {
    if (error instanceof ToolError || error instanceof SetupFailed) return error;
    throw error;
  });
}
