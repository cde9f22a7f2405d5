import type { Budget } from '../api/request.ts';

export const DEFAULT_BUDGET: Budget = { usd: 25, minutes: 240, rounds: null };

export type Spent = Record<keyof Budget, number>;

/** The limits that allow no further model call or check. A limit of N rounds allows all of round N. */
export function limitsReached(budget: Budget, spent: Spent): (keyof Budget)[] {
  const used: Spent = { ...spent, rounds: spent.rounds - 1 };
  return (['usd', 'minutes', 'rounds'] as const).filter((name) => used[name] >= (budget[name] ?? Infinity));
}

/** What to ask the user, if a limit is reached. */
export function budgetQuestion(budget: Budget, spent: Spent): string | undefined {
  const sentences: Record<keyof Budget, string> = {
    usd: `It has spent ${spent.usd.toFixed(2)} USD, and its limit \`usd\` is ${budget.usd}.`,
    minutes: `It has worked for ${spent.minutes.toFixed(1)} minutes, and its limit \`minutes\` is ${budget.minutes}.`,
    rounds: `Round ${spent.rounds} is next, and its limit \`rounds\` is ${budget.rounds}.`,
  };
  const reached = limitsReached(budget, spent).map((name) => sentences[name]);
  if (!reached.length) return undefined;
  return `The session has reached its budget. ${reached.join(' ')} Raise the limit to go on from this step, or cancel to keep the diff so far.`;
}
