// The reducer: `(ledger, event) → ledger`. Whoever records a report or a decision has first found no refusal for it.
import type { Decision } from '../api/request.ts';
import { hasEnded } from '../api/status.ts';
import { type ChecksConcluded, concludeChecks } from './checks.ts';
import { takeDecision } from './decisions.ts';
import { dismissFinding, dismissible, type FindingDismissed } from './dismissal.ts';
import type { Pause } from './escalations.ts';
import { escalate, startTurn } from './flow.ts';
import { canStillMatter } from './items.ts';
import type { CheckRun, Chore, Ledger, Terms } from './ledger.ts';
import type { Side } from './modes.ts';
import { isUndecided, statusOf } from './phases.ts';
import { type Reported, takeReport } from './take-report.ts';

export type LedgerEvent =
  | { type: 'prepared'; tree: string; terms: Partial<Terms> }
  | { type: 'turnBegan'; side: Side; guidance: number }
  | { type: 'installed' | 'installDropped'; command: string }
  | Reported
  | { type: 'checkRan'; run: CheckRun }
  | ChecksConcluded
  | { type: 'paused'; cause: Pause }
  | { type: 'claimed' | 'decided'; decision: Decision; by: string }
  | { type: 'noted'; text: string; by: string }
  | FindingDismissed
  | { type: 'cancelAsked' }
  | { type: 'ended'; as: 'agreed' | 'cancelled' | 'failed' }
  | { type: 'choreAsked' | 'choreDone'; chore: Chore }
  | { type: 'applied' | 'notApplied' };

/** The event cannot happen in the ledger's present state. As a rule, a cancel came first. */
export class TransitionRefused extends Error {
  constructor({ phase, escalation }: Ledger, { type }: LedgerEvent) {
    super(`The event "${type}" cannot happen in the phase "${phase}"${escalation ? ' while the session waits' : ''}.`);
  }
}

export function record(before: Ledger, event: LedgerEvent): Ledger {
  if (!canHappen(before, event)) throw new TransitionRefused(before, event);
  const ledger = structuredClone({ ...before, items: before.items.filter(canStillMatter) });
  apply(ledger, event);
  if (!ledger.escalation) ledger.claim = null;
  return ledger;
}

const PHASE_BEFORE_END = { agreed: 'delivering', cancelled: 'cancelling', failed: 'preparing' } as const;

export function canHappen(ledger: Ledger, event: LedgerEvent): boolean {
  const { phase, escalation, claim, chore } = ledger;
  switch (event.type) {
    case 'prepared':
      return phase === 'preparing' && !escalation;
    case 'turnBegan':
    case 'reported':
      return phase === event.side && !escalation;
    case 'checkRan':
    case 'checksConcluded':
      return phase === 'checks' && !escalation;
    case 'paused':
      return isUndecided(ledger) && !escalation;
    case 'claimed':
      return escalation?.id === event.decision.escalationId && !claim;
    case 'decided':
      return escalation?.id === event.decision.escalationId;
    case 'installed':
    case 'installDropped':
    case 'noted':
    case 'cancelAsked':
      return isUndecided(ledger);
    case 'ended':
      return phase === PHASE_BEFORE_END[event.as];
    case 'choreAsked':
      return hasEnded(statusOf(ledger)) && (chore ?? event.chore) === event.chore;
    case 'findingDismissed':
      return dismissible(ledger, event.id) !== undefined;
    case 'choreDone':
      return chore === event.chore;
    case 'applied':
    case 'notApplied':
      return phase === 'delivering' || phase === 'agreed' || phase === 'cancelled';
  }
}

function apply(ledger: Ledger, event: LedgerEvent): void {
  switch (event.type) {
    case 'prepared':
      ledger.tree = event.tree;
      Object.assign(ledger.terms, event.terms);
      startTurn(ledger, 'author');
      break;
    case 'turnBegan':
      ledger.guidance[event.side] = event.guidance;
      break;
    case 'installed':
    case 'installDropped':
      ledger.terms.installs = ledger.terms.installs.filter((other) => other !== event.command);
      if (event.type === 'installed') ledger.terms.installs.push(event.command);
      break;
    case 'reported':
      takeReport(ledger, event);
      break;
    case 'checkRan':
      ledger.checks.push(event.run);
      break;
    case 'checksConcluded':
      concludeChecks(ledger, event);
      break;
    case 'paused': {
      const { cause } = event;
      escalate(ledger, { kind: cause.kind === 'budget' ? 'budget' : 'blocked', cause, options: [], findingIds: [] });
      break;
    }
    case 'claimed':
      ledger.claim = { decision: event.decision, by: event.by };
      break;
    case 'decided':
      takeDecision(ledger, event.decision, event.by);
      break;
    case 'noted':
      ledger.guidance.given += 1;
      break;
    case 'cancelAsked':
      Object.assign(ledger, { phase: 'cancelling', escalation: null });
      break;
    case 'ended':
      Object.assign(ledger, { phase: event.as, escalation: null });
      break;
    case 'choreAsked':
      ledger.chore = event.chore;
      break;
    case 'findingDismissed':
      dismissFinding(ledger, event);
      break;
    case 'choreDone':
      ledger.chore = null;
      break;
    case 'applied':
    case 'notApplied':
      ledger.applied = event.type === 'applied';
      break;
    default:
      event satisfies never;
  }
}
