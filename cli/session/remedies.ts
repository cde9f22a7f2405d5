// What would let a waiting session go on.
import { limitsReached } from '../../protocol/budget.ts';
import type { Budget } from '../../protocol/request.ts';
import type { Escalation, Session } from '../../protocol/session.ts';

/** Each limit that has been reached, with one that allows as much again. */
export function raisedLimits({ budget, usage, minutes, round }: Session): [keyof Budget, number][] {
  const spent = { usd: usage.usd, minutes, rounds: round };
  return limitsReached(budget, spent).map((name) => [name, Math.ceil(spent[name] + (budget[name] ?? 0))]);
}

/** The variable that a session is blocked for, if an engine lacks its key or the key is no good. */
export function missingKeyOf({ kind, question }: Escalation): string | undefined {
  if (kind !== 'blocked') return undefined;
  // Anchored, because a failed set-up's output may speak of keys of its own.
  return /^The (?:engine .* API key\b.* (?:Set|Correct)|API key in) ([A-Z][A-Z0-9_]*) /.exec(question)?.[1];
}
