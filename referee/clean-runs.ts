// Runs checks and proofs in the referee's checkout, which holds a snapshot, its set-up and nothing else.

import type { CheckRun } from '../protocol/ledger/ledger.ts';
import { setupOf } from '../protocol/ledger/ledger.ts';
import type { Proof } from '../protocol/ledger/reports.ts';
import { replaceFile } from '../workspace/checkout/confined-files.ts';
import { explainingFailures, writablePlace } from '../workspace/checkout/confined-paths.ts';
import type { Checkout } from '../workspace/workspace.ts';
import type { RefereeAttempt } from './attempt.ts';

const MAX_PROOF_SECONDS = 600;

export type Run = CheckRun & { timedOut: boolean };

/** The commands that have run to their end in a checkout since it was last clean, and on which tree. */
const histories = new WeakMap<Checkout, string>();

/** Runs the last of `commands`, with what the others built. After a crash, that means running those again first. */
export async function runCheck(attempt: RefereeAttempt, tree: string, commands: string[]): Promise<Run> {
  const checkout = attempt.workspace.checkout('referee');
  const history = (ran: string[]): string => JSON.stringify([tree, attempt.ledger.terms.setup, ran]);
  const earlier = commands.slice(0, -1);
  if (earlier.length && histories.get(checkout) !== history(earlier)) await runCheck(attempt, tree, earlier);

  await resetReferee(attempt, tree, earlier.length ? 'built' : 'nothing');
  const run = await runInReferee(attempt, commands.at(-1) ?? '', attempt.ledger.terms.checkTimeoutSeconds);
  histories.set(checkout, history(commands));
  return run;
}

/** Throws `ToolError` if a file of the proof cannot be written where it says. */
export async function runProof(attempt: RefereeAttempt, tree: string, { command, files = [] }: Proof): Promise<Run> {
  const { sandboxPaths } = await resetReferee(attempt, tree, 'nothing');
  for (const { path, content } of files) {
    await explainingFailures(path, async () =>
      replaceFile(await writablePlace(path, sandboxPaths), Buffer.from(content)),
    );
  }
  return runInReferee(attempt, command, Math.min(attempt.ledger.terms.checkTimeoutSeconds, MAX_PROOF_SECONDS));
}

export async function resetReferee(
  attempt: RefereeAttempt,
  tree: string,
  keep: 'built' | 'nothing',
): Promise<Checkout> {
  const checkout = attempt.workspace.checkout('referee');
  histories.delete(checkout);
  await checkout.prepare({ tree, setup: setupOf(attempt.ledger.terms), keep, signal: attempt.signal });
  return checkout;
}

async function runInReferee(
  { services, workspace, signal }: RefereeAttempt,
  command: string,
  seconds: number,
): Promise<Run> {
  const { sandboxPaths } = workspace.checkout('referee');
  const result = await services.sandbox.run({
    command,
    sandboxPaths,
    registries: false,
    timeoutMs: seconds * 1000,
    signal,
  });
  return { command, passed: result.exitCode === 0 && !result.timedOut, ...result };
}
