// Recognises when more rounds will not help, and makes the session wait for the user.

import { escalate } from '../flow.ts';
import { closesByPassing, type Item, type Ledger, openItems, roleOf } from '../ledger.ts';
import { MODES } from '../modes.ts';
import type { Dispute, DisputeReason } from './escalations.ts';

const MAX_DISPUTES = 2;
const MAX_ANSWERS = 5;
const MAX_RETURNS = 2;

/** `failedAgain` holds the checks that have just failed for the second time on one tree. */
export function stopAtStalemate(ledger: Ledger, failedAgain: Item[] = []): void {
  const treeRepeats = ledger.counts.returns >= MAX_RETURNS;
  const disputes = openItems(ledger).flatMap((item) => {
    const reason = failedAgain.includes(item) ? ({ kind: 'check_failed_twice' } as const) : reasonFor(ledger, item);
    return reason || treeRepeats ? [disputeOf(ledger, item, reason ?? { kind: 'still_open' })] : [];
  });
  if (!disputes.length && !treeRepeats) return;
  escalate(ledger, {
    kind: 'stalemate',
    cause: { kind: 'stalemate', authorRole: roleOf(ledger, 'author'), treeRepeats, disputes },
    options: [],
    findingIds: disputes.map(({ id }) => id),
  });
}

function reasonFor(ledger: Ledger, item: Item): DisputeReason | undefined {
  if (!item.answer) {
    if (item.disputes >= MAX_DISPUTES) return { kind: 'disputed_twice' };
    return item.answers >= MAX_ANSWERS ? { kind: 'too_many_answers', answers: item.answers } : undefined;
  }
  // A decision sets `answers` to 0, so that the same answer does not stop the session again.
  if (item.answer.disposition !== MODES[ledger.mode].dispute || !item.answers) return undefined;
  if (item.kind === 'protected') return { kind: 'protected_path' };
  const failsOnBaseline = ledger.baselineChecks.some(({ command, passed }) => command === item.subject && !passed);
  return item.kind === 'check' && failsOnBaseline ? { kind: 'fails_on_baseline' } : undefined;
}

function disputeOf(ledger: Ledger, item: Item, reason: DisputeReason): Dispute {
  const { id, claim, evidence, requiredOutcome, proof, history } = item;
  return {
    id,
    reason,
    claim,
    evidence,
    requiredOutcome,
    proofCommand: proof?.command ?? null,
    answer: history.findLast(({ by }) => by === roleOf(ledger, 'author')) ?? null,
    ruling: history.findLast(({ by, action }) => by === roleOf(ledger, 'challenger') && action === 'OPEN') ?? null,
    isWaivable: closesByPassing(item),
  };
}
