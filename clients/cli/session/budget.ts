import type { Budget } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { limitsReached } from '../../../protocol/ledger/budget.ts';

/** Each limit that has been reached, with one that allows as much again. */
export function raisedLimits({ budget, usage, minutes, round }: Session): [keyof Budget, number][] {
  const spent = { usd: usage.usd, minutes, rounds: round };
  return limitsReached(budget, spent).map((name) => [name, Math.ceil(spent[name] + (budget[name] ?? 0))]);
}
