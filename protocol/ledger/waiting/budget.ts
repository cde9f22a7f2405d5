import type { Budget } from '../../api/request.ts';

export const DEFAULT_BUDGET: Budget = { usd: 25, minutes: 240, rounds: null };

const USUAL_ROUNDS = 10;

export type Spent = Record<keyof Budget, number>;

/** The limits that allow no further model call or check. A limit of N rounds allows all of round N. */
export function limitsReached(budget: Budget, spent: Spent): (keyof Budget)[] {
  const used: Spent = { ...spent, rounds: spent.rounds - 1 };
  return (['usd', 'minutes', 'rounds'] as const).filter((name) => used[name] >= (budget[name] ?? Infinity));
}

/** The most that a signal may set each limit to: ten times the limit, what was spent or what is usual. */
export function ceilingsForSignal(budget: Budget, spent: Spent): Spent {
  const ceiling = (name: keyof Budget): number =>
    10 * Math.max(budget[name] ?? Infinity, spent[name], DEFAULT_BUDGET[name] ?? USUAL_ROUNDS);
  return { usd: ceiling('usd'), minutes: ceiling('minutes'), rounds: ceiling('rounds') };
}

/** Each limit that is reached, doubled. If the last call went past even that, twice what was spent. */
export function suggestedBudget(budget: Budget, spent: Spent): Partial<Record<keyof Budget, number>> {
  const doubled = (name: keyof Budget): number => {
    const twice = 2 * (budget[name] ?? 0);
    return twice > spent[name] ? twice : Math.ceil(2 * spent[name]);
  };
  return Object.fromEntries(limitsReached(budget, spent).map((name) => [name, doubled(name)]));
}
