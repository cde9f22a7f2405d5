// What a session's phase says about it.
import type { Status } from '../api/session.ts';
import type { Phase } from './ledger.ts';

export function statusOf({ phase, escalation }: { phase: Phase; escalation: object | null }): Status {
  if (phase === 'agreed' || phase === 'cancelled' || phase === 'failed') return phase;
  return escalation ? 'waiting' : 'running';
}

/** Whether a note or a cancel can still change the outcome. */
export function isUndecided({ phase }: { phase: Phase }): boolean {
  return phase === 'preparing' || isInRounds({ phase });
}

/** Whether a role's turn or Hubo's checks come next. */
export function isInRounds({ phase }: { phase: Phase }): boolean {
  return phase === 'author' || phase === 'checks' || phase === 'challenger';
}
