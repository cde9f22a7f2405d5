// The little of a ledger that crosses Temporal, and the step that the workflow picks from it.

import type { Mode } from '../api/request.ts';
import type { Escalation, Status } from '../api/session.ts';
import { type Ledger, nextCheck, openItems, type Phase, roleOf } from './ledger.ts';
import type { Side } from './modes.ts';

const MAX_LISTED_ITEMS = 20;
const MAX_LINE_CHARACTERS = 200;
const MAX_QUESTION_CHARACTERS = 12_000;

export interface Outline {
  mode: Mode;
  phase: Phase;
  round: number;
  turn: number;
  /** The check that runs next. */
  check: string | null;
  escalation: Escalation | null;
  escalationCount: number;
  openCount: number;
  webhookCount: number;
  open: { id: string; claim: string }[];
  /** Whether it must wait for other sessions before its next turn or check. */
  queued?: boolean;
  /** In a cluster, that of the worker which has the session's files. */
  taskQueue?: string;
}

export type Step =
  | { kind: 'prepare' | 'queue' | 'decide' | 'deliver' | 'cancel' | 'end' }
  | { kind: 'turn'; side: Side; name: string }
  | { kind: 'check'; name: string };

export function nextStep(outline: Outline): Step {
  const { phase, round } = outline;
  if (outline.escalation) return { kind: 'decide' };
  if (outline.queued) return { kind: 'queue' };
  switch (phase) {
    case 'preparing':
      return { kind: 'prepare' };
    case 'author':
    case 'challenger':
      return { kind: 'turn', side: phase, name: `Round ${round} · ${roleOf(outline, phase)}` };
    case 'checks':
      return { kind: 'check', name: `Round ${round} · ${outline.check ? `check: ${outline.check}` : 'checks'}` };
    case 'delivering':
      return { kind: 'deliver' };
    case 'cancelling':
      return { kind: 'cancel' };
    case 'agreed':
    case 'cancelled':
    case 'failed':
      return { kind: 'end' };
  }
}

/** Secrets are taken out before `shorten` cuts the texts, since half a secret can no longer be recognised. */
export function outlineOf(ledger: Ledger, webhookCount: number): Outline {
  const { mode, phase, round, turn, escalation } = ledger;
  const open = openItems(ledger);
  return {
    mode,
    phase,
    round,
    turn,
    check: (phase === 'checks' && nextCheck(ledger)) || null,
    escalation,
    escalationCount: ledger.counts.escalations,
    openCount: open.length,
    webhookCount,
    open: open.slice(0, MAX_LISTED_ITEMS).map(({ id, claim }) => ({ id, claim })),
  };
}

export function shorten(outline: Outline): Outline {
  const { check, escalation, open } = outline;
  return {
    ...outline,
    check: check && oneLine(check, 60),
    open: open.map(({ id, claim }) => ({ id, claim: oneLine(claim) })),
    escalation: escalation && {
      ...escalation,
      question: cut(escalation.question, MAX_QUESTION_CHARACTERS),
      options: escalation.options.slice(0, MAX_LISTED_ITEMS).map((option) => oneLine(option)),
    },
  };
}

export function statusOf({ phase, escalation }: Pick<Outline, 'phase' | 'escalation'>): Status {
  if (phase === 'agreed' || phase === 'cancelled' || phase === 'failed') return phase;
  return escalation ? 'waiting' : 'running';
}

export function oneLine(text: string, maxCharacters = MAX_LINE_CHARACTERS): string {
  return cut(text.trim().replace(/\s+/g, ' '), maxCharacters);
}

export function cut(text: string, maxCharacters: number): string {
  return text.length > maxCharacters ? `${text.slice(0, maxCharacters).toWellFormed()}…` : text;
}
