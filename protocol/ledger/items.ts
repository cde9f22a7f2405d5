// The changes that an item can undergo. They change the copy of the ledger that `record` makes.

import type { StatedCritique, StatedFinding } from './exchange/exchange.ts';
import type { Item, ItemKind, Ledger } from './ledger.ts';
import { MODES } from './modes.ts';

export type Statement = Pick<StatedFinding, 'severity' | 'location' | 'claim' | 'evidence' | 'requiredOutcome'>;

export function raise(ledger: Ledger, id: string, kind: ItemKind, by: string, statement: Statement): Item {
  const item: Item = {
    ...statement,
    id,
    kind,
    ordinal: ++ledger.counts.items,
    subject: '',
    status: 'open',
    history: [],
    proven: false,
    answer: null,
    answers: 0,
    disputes: 0,
    upheld: false,
    tree: ledger.tree,
    unruled: false,
    disclosed: false,
    proof: null,
  };
  ledger.items.push(item);
  log(ledger, item, by, 'RAISED', statement.evidence);
  return item;
}

export function log(ledger: Ledger, item: Item, by: string, action: string, evidence: string): void {
  item.history.push({ round: ledger.round, by, action, evidence });
}

/** The answer did not settle it, so the author must answer again. */
export function keepOpen(ledger: Ledger, item: Item, dispute: string): void {
  item.disputes = item.answer?.disposition === dispute ? item.disputes + 1 : 0;
  Object.assign(item, { answer: null, unruled: false, tree: ledger.tree });
}

export function settle(item: Item, status: Exclude<Item['status'], 'open'>): void {
  Object.assign(item, { status, answer: null, answers: 0, disputes: 0, unruled: false });
}

/** Whether the ledger must keep it. Settled R findings and critiques are the only items that pile up. */
export function canStillMatter(item: Item): boolean {
  if (item.kind !== 'raised' || item.status === 'open' || item.status === 'dismissed') return true;
  return item.disclosed || (item.status === 'closed' && item.proof !== null);
}

export function statedFinding({
  id,
  severity,
  location,
  claim,
  evidence,
  requiredOutcome,
  proven,
}: Item): StatedFinding {
  return { id, severity, location, claim, evidence, requiredOutcome, proven };
}

export function statedCritique({ id, subject, claim, evidence, requiredOutcome }: Item): StatedCritique {
  return { id, about: subject, challenge: claim, evidence, requiredReconciliation: requiredOutcome };
}

export function isCritique(ledger: Ledger, item: Item): boolean {
  return item.kind === 'raised' && MODES[ledger.mode].raises === 'critiques';
}
