// Who goes next, and when the two have agreed.

import { awaitingAnswer, isVerified, type Ledger, openItems } from './ledger.ts';
import { MODES, type Side } from './modes.ts';
import type { StoredEscalation } from './waiting/escalations.ts';
import { escalationId } from './waiting/escalations.ts';

/** Moves on after a report, the checks or a stalemate. It is the only way to agreement. */
export function advance(ledger: Ledger): void {
  const { guidance, verdict } = ledger;
  const { gatesOnChecks } = MODES[ledger.mode];
  if (awaitingAnswer(ledger).length) startTurn(ledger, 'author');
  else if (verdict === 'FINDINGS' || (verdict && openItems(ledger).length)) beginRound(ledger);
  else if (gatesOnChecks && !ledger.checked) ledger.phase = 'checks';
  else if (!verdict) startTurn(ledger, 'challenger');
  else if (Math.min(guidance.author, guidance.challenger) < guidance.given) startTurn(ledger, 'author');
  else if (gatesOnChecks && !isVerified(ledger)) ledger.phase = 'checks';
  else ledger.phase = 'delivering';
}

export function beginRound(ledger: Ledger): void {
  ledger.round += 1;
  ledger.verdict = null;
  if (MODES[ledger.mode].gatesOnChecks) discardChecks(ledger);
  advance(ledger);
}

export function discardChecks(ledger: Ledger): void {
  ledger.checks = [];
  ledger.checked = false;
  if (ledger.verification?.hasFailed) ledger.verification = null;
}

export function startTurn(ledger: Ledger, side: Side): void {
  ledger.phase = side;
  ledger.turn += 1;
}

export function escalate(ledger: Ledger, escalation: Omit<StoredEscalation, 'id'>): void {
  ledger.escalation = { id: escalationId(++ledger.counts.escalations), ...escalation };
}
