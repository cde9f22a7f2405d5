import type { JSX } from 'preact';
import type { Budget } from '../../../../protocol/api/request.ts';
import type { Escalation, Session } from '../../../../protocol/api/session.ts';
import { limitsReached } from '../../../../protocol/ledger/waiting/budget.ts';
import { useForm } from '../../parts/form.tsx';
import { BudgetFields } from '../../parts/settings.tsx';
import { budgetOf } from '../../parts/terms.ts';
import type { Values } from '../../parts/values.ts';
import { Mistake } from '../../problems.ts';
import { amountText, spentText } from './pause.tsx';

/** The one button names the limits that it will set: those that were typed, and else the suggested ones. */
export function BudgetChoice({ session, escalation }: { session: Session; escalation: Escalation }): JSX.Element {
  const { typed } = useForm();
  const limits = withSuggested((name) => (typed(name) ? Number(typed(name)) : undefined), escalation);
  const amounts = Object.entries(limits).map(([limit, amount]) => amountText(limit as keyof Budget, amount ?? 0));
  return (
    <>
      <BudgetFields ifBlank={{ ...session.budget, ...escalation.suggestedBudget }} />
      <button type="submit" class="primary">
        Go on, up to {amounts.join(' and ')}
      </button>
    </>
  );
}

/** Refuses a limit with which the session would stop again at once. */
export function limitsOf(
  values: Values,
  { budget, usage, minutes, round }: Session,
  escalation: Escalation,
): Partial<Budget> {
  const limits = withSuggested((name) => values.number(name), escalation);
  const spent = { usd: usage.usd, minutes, rounds: round };
  const [tooLow] = limitsReached({ ...budget, ...limits }, spent);
  if (tooLow)
    throw new Mistake(`${spentText(tooLow, spent[tooLow])}, so this limit is too low to go on.`, `budget.${tooLow}`);
  return limits;
}

function withSuggested(number: (name: string) => number | undefined, { suggestedBudget }: Escalation): Partial<Budget> {
  const given = Object.entries(budgetOf(number) ?? {}).filter(([, amount]) => amount !== undefined);
  return { ...suggestedBudget, ...Object.fromEntries(given) };
}
