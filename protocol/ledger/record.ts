// `(ledger, event) → ledger`. Whoever records a report or a decision has first found no refusal for it.

import type { Decision } from '../api/request.ts';
import { type ChecksConcluded, concludeChecks } from './checks.ts';
import { takeDecision } from './decisions.ts';
import { escalate, startTurn } from './flow.ts';
import { canStillMatter } from './items.ts';
import type { CheckRun, Ledger, Terms } from './ledger.ts';
import type { Side } from './modes.ts';
import { type Reported, takeReport } from './take-report.ts';

export type LedgerEvent =
  | { type: 'prepared'; tree: string; terms: Partial<Terms> }
  | { type: 'turnBegan'; side: Side; guidance: number }
  | { type: 'installed' | 'installDropped'; command: string }
  | Reported
  | { type: 'checkRan'; run: CheckRun }
  | ChecksConcluded
  | { type: 'paused'; kind: 'budget' | 'blocked'; question: string }
  | { type: 'decided'; decision: Decision; by: string }
  | { type: 'noted'; text: string; by: string }
  | { type: 'cancelAsked' }
  | { type: 'ended'; as: 'agreed' | 'cancelled' | 'failed' };

export function record(before: Ledger, event: LedgerEvent): Ledger {
  const ledger = structuredClone({ ...before, items: before.items.filter(canStillMatter) });
  switch (event.type) {
    case 'prepared':
      ledger.tree = event.tree;
      Object.assign(ledger.terms, event.terms);
      startTurn(ledger, 'author');
      return ledger;
    case 'turnBegan':
      ledger.guidance[event.side] = event.guidance;
      return ledger;
    case 'installed':
    case 'installDropped':
      ledger.terms.installs = ledger.terms.installs.filter((other) => other !== event.command);
      if (event.type === 'installed') ledger.terms.installs.push(event.command);
      return ledger;
    case 'reported':
      takeReport(ledger, event);
      return ledger;
    case 'checkRan':
      ledger.checks.push(event.run);
      return ledger;
    case 'checksConcluded':
      concludeChecks(ledger, event);
      return ledger;
    case 'paused':
      escalate(ledger, { kind: event.kind, question: event.question, options: [], findingIds: [] });
      return ledger;
    case 'decided':
      takeDecision(ledger, event.decision, event.by);
      return ledger;
    case 'noted':
      ledger.guidance.given += 1;
      return ledger;
    case 'cancelAsked':
      return { ...ledger, phase: 'cancelling', escalation: null };
    case 'ended':
      return { ...ledger, phase: event.as, escalation: null };
  }
}

/** Whether a note or a cancel can still change the outcome. */
export function isUndecided({ phase }: Ledger): boolean {
  return phase === 'preparing' || phase === 'author' || phase === 'checks' || phase === 'challenger';
}
