// The small part of a ledger that is passed through Temporal, and the step that the workflow picks from it.
import type { Mode } from '../api/request.ts';
import type { Escalation } from '../api/session.ts';
import { type Phase, roleOf } from './ledger.ts';
import type { Side } from './modes.ts';

export interface Outline {
  mode: Mode;
  phase: Phase;
  round: number;
  turn: number;
  /** The check that runs next. */
  check: string | null;
  escalation: Omit<Escalation, 'cause'> | null;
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
