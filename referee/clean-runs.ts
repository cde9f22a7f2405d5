// Runs checks and proofs in the referee's checkout, which holds a snapshot, its set-up and nothing else.

import type { Attempt } from '../activities/runtime/attempt.ts';
import { setupOf } from '../agent/conversation/checkouts.ts';
import { write } from '../agent/tools/write.ts';
import type { CheckRun } from '../protocol/ledger/ledger.ts';
import type { Proof } from '../protocol/ledger/reports.ts';
import type { Checkout } from '../workspace/workspace.ts';

const MAX_PROOF_SECONDS = 600;

export type Run = CheckRun & { timedOut: boolean };

/** The commands that have run to their end in a checkout since it was last clean, and on which tree. */
const histories = new WeakMap<Checkout, string>();

/** Runs the last of `commands`, with what the others built. After a crash, that means running those again first. */
export async function runCheck(attempt: Attempt, tree: string, commands: string[]): Promise<Run> {
  const checkout = attempt.workspace.checkout('referee');
  const history = (ran: string[]): string => JSON.stringify([tree, attempt.ledger.terms.setup, ran]);
  const earlier = commands.slice(0, -1);
  if (earlier.length && histories.get(checkout) !== history(earlier)) await runCheck(attempt, tree, earlier);

  await resetReferee(attempt, tree, earlier.length ? 'built' : 'nothing');
  const run = await runThere(attempt, commands.at(-1) ?? '', attempt.ledger.terms.checkTimeoutSeconds);
  histories.set(checkout, history(commands));
  return run;
}

/** Throws `ToolError` if a file of the proof cannot be written where it says. */
export async function runProof(attempt: Attempt, tree: string, { command, files = [] }: Proof): Promise<Run> {
  const { root, temp } = (await resetReferee(attempt, tree, 'nothing')).sandboxPaths;
  const context = { root, temp, redact: attempt.services.redact, signal: attempt.signal };
  for (const file of files) await write.run(file, context);
  return runThere(attempt, command, Math.min(attempt.ledger.terms.checkTimeoutSeconds, MAX_PROOF_SECONDS));
}

export async function resetReferee(attempt: Attempt, tree: string, keep: 'built' | 'nothing'): Promise<Checkout> {
  const checkout = attempt.workspace.checkout('referee');
  histories.delete(checkout);
  await checkout.prepare({ tree, setup: setupOf(attempt.ledger.terms), keep, signal: attempt.signal });
  return checkout;
}

async function runThere({ services, workspace, signal }: Attempt, command: string, seconds: number): Promise<Run> {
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
