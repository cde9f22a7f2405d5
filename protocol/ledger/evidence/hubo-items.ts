// Opens and closes the findings that Hubo raises itself. Each keeps one id for its command or path.

import { weakeningStatement } from '../../text/hubo-findings.ts';
import { keepOpen, log, raise, type Statement, settle } from '../items.ts';
import type { Item, ItemKind, Ledger } from '../ledger.ts';
import { MODES } from '../modes.ts';
import { type Concern, isSameEvidence, type Weakening } from './weakening.ts';

/** Raises the finding of a command or path that fails, or keeps it open, unless the user has waived it. */
export function raiseOrKeepOpen(ledger: Ledger, kind: ItemKind, subject: string, statement: Statement): Item {
  const known = ledger.items.find((item) => item.kind === kind && item.subject === subject);
  if (known?.status === 'dismissed') return known;
  if (known?.status !== 'open') return open(ledger, known, kind, subject, statement);
  keepOpen(ledger, known, MODES.implement.dispute);
  log(ledger, known, 'hubo', 'OPEN', statement.claim);
  return Object.assign(known, statement);
}

/** Makes the findings of these concerns match `found`: a new one is raised, and one that is gone closes by itself. */
export function updateWeakenings(ledger: Ledger, concerns: Concern[], found: Weakening[]): void {
  for (const weakening of found) noteWeakening(ledger, weakening);
  for (const item of ledger.items) {
    const isGone = concerns.some((concern) => concern === item.concern) && !found.some((one) => isAbout(item, one));
    if (isGone) close(ledger, item, 'It is no longer in the change.');
  }
}

export function close(ledger: Ledger, item: Item, evidence: string): void {
  item.disclosed = false;
  if (item.status !== 'open') return;
  settle(item, 'closed');
  log(ledger, item, 'hubo', 'CLOSED', evidence);
}

/** Whether a finding about this weakening is open, or was let go and so is in the result. */
export function isRaised(ledger: Ledger, weakening: Omit<Weakening, 'evidence'>): boolean {
  return ledger.items.some((item) => isAbout(item, weakening) && (item.status === 'open' || item.disclosed));
}

function isAbout(item: Item, { concern, subject }: Omit<Weakening, 'evidence'>): boolean {
  return item.concern === concern && item.subject === subject;
}

function noteWeakening(ledger: Ledger, weakening: Weakening): void {
  const { concern, subject, evidence } = weakening;
  const known = ledger.items.find((item) => isAbout(item, weakening));
  const statement = weakeningStatement(weakening);
  // Version 0.1.0 kept only the sentence.
  const isSame = known?.observed ? isSameEvidence(known.observed, evidence) : known?.evidence === statement.evidence;
  // Accepting one removed test does not cover later removals from that file.
  if (known?.disclosed && isSame) return;
  if (known?.status !== 'open') {
    const item = open(ledger, known, 'weakening', subject, statement);
    Object.assign(item, { concern, observed: evidence, unruled: true, disclosed: false });
  } else if (!isSame) {
    log(ledger, Object.assign(known, statement, { observed: evidence }), 'hubo', 'CHANGED', statement.evidence);
  }
}

function open(ledger: Ledger, known: Item | undefined, kind: ItemKind, subject: string, statement: Statement): Item {
  if (!known) return Object.assign(raise(ledger, `H${++ledger.counts.hubo}`, kind, 'hubo', statement), { subject });
  log(ledger, known, 'hubo', 'REOPENED', statement.claim);
  return Object.assign(known, statement, { status: 'open', tree: ledger.tree });
}
