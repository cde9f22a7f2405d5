// What a session waits for, in the page's words.
import type { JSX } from 'preact';
import type { Budget } from '../../../../protocol/api/request.ts';
import type { Escalation } from '../../../../protocol/api/session.ts';
import { limitsReached } from '../../../../protocol/ledger/waiting/budget.ts';
import { counted, usd } from '../../format.ts';
import { isLong, Output } from '../../text/output.tsx';
import { Text } from '../../text/text.tsx';

export function titleOf({ kind, cause }: Escalation): string {
  return {
    question: cause.kind === 'question' ? `The ${cause.role} has a question` : 'A question for you',
    stalemate: 'They cannot agree, so you decide',
    budget: 'The budget is spent',
    blocked: 'The session is blocked',
  }[kind];
}

/** A block or a spent budget. Its text may hold a command's output, so it is not Markdown. */
export function Pause({ escalation: { cause, question } }: { escalation: Escalation }): JSX.Element {
  if (cause.kind === 'budget') {
    const { budget, spent } = cause;
    const reached = limitsReached(budget, spent).map(
      (limit) => `${spentText(limit, spent[limit])}, and the limit is ${amountText(limit, budget[limit] ?? 0)}.`,
    );
    return <p>{reached.join(' ')}</p>;
  }
  if (cause.kind !== 'setup_failed')
    return isLong(question) ? <Output text={question} passed /> : <Text>{question}</Text>;
  return (
    <div class="stack">
      <p>
        The set-up command <code>{cause.command}</code> failed ({cause.ending}). Mend the cause or amend the set-up, and
        try again.
      </p>
      <Output text={cause.output} />
    </div>
  );
}

export function spentText(limit: keyof Budget, spent: number): string {
  return {
    usd: `It has spent ${usd(spent)}`,
    minutes: `It has worked for ${amountText(limit, spent)}`,
    rounds: `Round ${spent} is next`,
  }[limit];
}

export function amountText(limit: keyof Budget, amount: number): string {
  return { usd: usd(amount), minutes: counted(Number(amount.toFixed(2)), 'minute'), rounds: counted(amount, 'round') }[
    limit
  ];
}
