// The reducer: `(ledger, event) → ledger`. Whoever records a report or a decision has first found no refusal for it.

import type { Decision } from '../api/request.ts';
import { hasEnded } from '../api/status.ts';
import { dismissFinding, dismissible, type FindingDismissed } from './dismissal.ts';
import { type ChecksConcluded, concludeChecks } from './evidence/checks.ts';
import type { SideRunEnded } from './evidence/side-runs.ts';
import { dueSideRun, takeSideRun } from './evidence/side-runs.ts';
import { escalate, startTurn } from './flow.ts';
import { canStillMatter } from './items.ts';
import type { CheckRun, Chore, Ledger, Terms } from './ledger.ts';
import type { Side } from './modes.ts';
import { isUndecided, statusOf } from './phases.ts';
import { type Reported, takeReport } from './take-report.ts';
import { takeDecision } from './waiting/decisions.ts';
import type { Pause } from './waiting/escalations.ts';

export type LedgerEvent =
  | { type: 'prepared'; tree: string; terms: Partial<Terms>; discovers?: boolean }
  | { type: 'guidanceHeard'; side: Side; guidance: number }
  | { type: 'installed'; command: string; isDeclared: boolean }
  | { type: 'installDropped'; command: string }
  | SideRunEnded
  | { type: 'playedOutside'; side: Side; engine: string; playsBoth: boolean }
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
    case 'guidanceHeard':
    case 'playedOutside':
    case 'reported':
      return phase === event.side && !escalation;
    case 'checkRan':
    case 'checksConcluded':
      return phase === 'checks' && !escalation;
    case 'baselineRan':
    case 'targetChecked':
    case 'verified': {
      const due = dueSideRun(ledger);
      return due?.type === event.type && due.key === event.key;
    }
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
      ledger.discovers = event.discovers ?? false;
      ledger.baselineDue = ledger.discovers || ledger.terms.checks.length > 0;
      startTurn(ledger, 'author');
      break;
    case 'guidanceHeard':
      ledger.guidance[event.side] = event.guidance;
      break;
    case 'installed':
    case 'installDropped':
      takeInstall(ledger, event);
      break;
    case 'baselineRan':
    case 'targetChecked':
    case 'verified':
      takeSideRun(ledger, event);
      break;
    case 'playedOutside':
      ledger.outside = { ...ledger.outside, [event.side]: { engine: event.engine, playsBoth: event.playsBoth } };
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
      ledger.applied ||= event.type === 'applied';
      ledger.wasLastApplyRefused = event.type === 'notApplied';
      break;
    default:
      event satisfies never;
  }
}

function takeInstall(ledger: Ledger, event: Extract<LedgerEvent, { type: 'installed' | 'installDropped' }>): void {
  const { terms, undeclaredInstalls } = ledger;
  const isOther = (command: string): boolean => command !== event.command;
  // A command that declared its package the first time has nothing left to change when it runs again.
  const wasDeclared = terms.installs.includes(event.command) && undeclaredInstalls.every(isOther);
  terms.installs = terms.installs.filter(isOther);
  ledger.undeclaredInstalls = undeclaredInstalls.filter(isOther);
  if (event.type === 'installDropped') return;
  terms.installs.push(event.command);
  if (!event.isDeclared && !wasDeclared) ledger.undeclaredInstalls.push(event.command);
}
