// Keeps each side's checkout at the tree that the journal records for it.

import { Mutex } from 'async-mutex';
import { setupOf } from '../../protocol/ledger/ledger.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import { withReferee } from '../../referee/clean-runs.ts';
import { type Checkout, SetupFailed } from '../../workspace/workspace.ts';
import type { AgentAttempt } from '../attempt.ts';
import { requireServices } from './services.ts';

interface CheckoutUse {
  /** Delegates that work side by side share their parent's checkout, so their tools take turns. */
  tools: Mutex;
  /** Absent after a crash or a tool that was cut short: then the checkout is restored before it is used. */
  prepared?: { forTurn: string; done: Promise<void> };
}

const uses = new WeakMap<Checkout, CheckoutUse>();

/** Runs `work` alone in the side's checkout. If it throws, whatever it did there is undone before the next use. */
export function inCheckout<T>(attempt: AgentAttempt, side: Side, work: (checkout: Checkout) => Promise<T>): Promise<T> {
  const checkout = attempt.workspace.checkout(side);
  const use = useOf(checkout);
  return use.tools.runExclusive(async () => {
    try {
      await prepareCheckout(attempt, side);
      checkout.requirePresent();
      return await checkout.withServicesPaused(() => work(checkout));
    } catch (error) {
      restoreBeforeNextUse(checkout);
      throw error;
    }
  });
}

export function restoreBeforeNextUse(checkout: Checkout): void {
  useOf(checkout).prepared = undefined;
}

/** Prepares the checkout once a turn. The caller need not wait: a model call can be made meanwhile. */
export function prepareCheckout(attempt: AgentAttempt, side: Side): Promise<void> {
  const { turn, terms } = attempt.ledger;
  const use = useOf(attempt.workspace.checkout(side));
  const forTurn = JSON.stringify([turn, terms.setup, terms.env, terms.services]);
  if (use.prepared?.forTurn === forTurn) return use.prepared.done;

  const done = restore(attempt, side);
  use.prepared = { forTurn, done };
  done
    .then(() => turn === 1 && warmOtherCheckouts(attempt))
    .catch(() => {
      if (use.prepared?.done === done) use.prepared = undefined;
    });
  return done;
}

async function restore(attempt: AgentAttempt, side: Side): Promise<void> {
  const { ledger, baseline, signal } = attempt;
  const { writes } = MODES[ledger.mode][side];
  // Another delegate may have journalled a result since this attempt read the state.
  const tree = (await attempt.services.store.state(attempt.id)).trees[side];
  const keep = writes ? 'ignored' : 'nothing';
  try {
    await attempt.workspace.checkout(side).prepare({ tree, setup: setupOf(ledger.terms), keep, signal });
  } catch (error) {
    // The worker may be halfway through editing a manifest. It is told if set-up still fails when it reports.
    if (!(error instanceof SetupFailed && writes && tree !== baseline.startTree)) throw error;
  }
  if (tree === baseline.startTree) await requireServices(attempt, attempt.workspace.checkout(side));
}

/** The dependency copies and set-up of the other checkouts are made while the author is at work. */
function warmOtherCheckouts(attempt: AgentAttempt): void {
  const { ledger, baseline, workspace, signal } = attempt;
  const tree = baseline.startTree;
  // A failure here comes back when that checkout is needed.
  workspace
    .checkout('challenger')
    .prepare({ tree, setup: setupOf(ledger.terms), keep: 'nothing', signal })
    .catch(() => {});
  // A baseline run prepares the referee's checkout by itself.
  if (!MODES[ledger.mode].gatesOnChecks || ledger.baselineDue || ledger.baselineChecks.length) return;
  withReferee(attempt, (referee) => referee.reset({ tree, freshSetup: false })).catch(() => {});
}

function useOf(checkout: Checkout): CheckoutUse {
  const use = uses.get(checkout) ?? { tools: new Mutex() };
  uses.set(checkout, use);
  return use;
}
