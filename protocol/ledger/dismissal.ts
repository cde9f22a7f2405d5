// The user's ruling on a finding of a review that has ended.
import { log, settle } from './items.ts';
import type { Item, Ledger } from './ledger.ts';

export interface FindingDismissed {
  type: 'findingDismissed';
  id: string;
  reason: string;
  by: string;
}

/** The finding with this id, if it is a part of an agreed review. */
export function dismissible(ledger: Ledger, id: string): Item | undefined {
  if (ledger.phase !== 'agreed') return undefined;
  return ledger.items.find((item) => item.id === id && item.kind === 'review' && item.status === 'open');
}

export function dismissFinding(ledger: Ledger, { id, reason, by }: FindingDismissed): void {
  const item = dismissible(ledger, id);
  if (!item) throw new Error(`${id} was dismissed, but is no open finding of an agreed review.`);
  log(ledger, item, by, 'DISMISSED', reason);
  settle(item, 'dismissed');
}
