import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Budget, Decision } from '../../../protocol/api/request.ts';
import type { Escalation as Asked, Session } from '../../../protocol/api/session.ts';
import { api } from '../connection.ts';
import { counted, usd } from '../format.ts';
import { Problem, useAction } from '../parts/action.tsx';
import { Field, Form, type Values } from '../parts/form.tsx';
import { BudgetFields, budgetOf } from '../parts/settings.tsx';
import { Text } from '../parts/text.tsx';
import { Amend, amendOf } from './amend.tsx';
import { Dispute, rulingsOf, Stalemate } from './dispute.tsx';

const TITLES: Record<Asked['kind'], string> = {
  question: 'A question for you',
  stalemate: 'They cannot agree, so you decide',
  budget: 'The budget is spent',
  blocked: 'The session is blocked',
};

interface Props {
  session: Session;
  escalation: Asked;
}

/** One form for every kind: each button sends the decision that it names, with whatever else was filled in. */
export function Escalation({ session, escalation, onChange }: Props & { onChange: () => void }): JSX.Element {
  const { id, kind, question, options, findingIds, suggestedBudget } = escalation;
  const action = useAction(onChange);
  const [isStored, setStored] = useState(false);

  const decisionOf = (values: Values): Decision => ({
    escalationId: id,
    text: [values.text('option'), values.text('text')].filter(Boolean).join('\n\n') || undefined,
    rulings: rulingsOf(values, findingIds),
    budget: values.text('double') ? suggestedBudget : budgetOf(values),
    amend: amendOf(values),
  });

  const send = async (values: Values): Promise<void> => {
    const answer = await api().decide(session.id, decisionOf(values));
    setStored(answer.escalation?.id === id);
  };

  return (
    <section class="card notice" data-kind="waiting" aria-label="Decision">
      <h2>{TITLES[kind]}</h2>
      <Form onSend={(values) => action.run(() => send(values))}>
        {/* Enter in a field presses a form's first button, which must not be one that takes a side. */}
        <button type="submit" hidden />
        <fieldset disabled={action.busy || isStored}>
          {kind === 'stalemate' ? <Stalemate session={session} escalation={escalation} /> : <Text>{question}</Text>}
          {kind === 'question' && findingIds.map((about) => <Dispute key={about} session={session} id={about} />)}
          {options.length > 0 && (
            <div class="buttons">
              {options.map((option) => (
                <button key={option} type="submit" class="option" name="option" value={option}>
                  <Text>{option}</Text>
                </button>
              ))}
            </div>
          )}
          {kind === 'budget' && (
            <>
              <button type="submit" class="primary" name="double" value="yes">
                Go on, up to {limitsText(suggestedBudget)}
              </button>
              <BudgetFields current={session.budget} />
            </>
          )}
          {(kind === 'question' || kind === 'stalemate') && (
            <Field label={kind === 'question' && !options.length ? 'Your answer' : 'Or in your own words'}>
              <textarea name="text" rows={1} />
            </Field>
          )}
          <Problem text={action.error} />
          <div class="send">
            <Amend mode={session.mode} />
            <button
              type="submit"
              class={options.length || findingIds.length === 1 || kind === 'budget' ? '' : 'primary'}
            >
              {
                { question: 'Send answer', stalemate: 'Send decision', budget: 'Set limits', blocked: 'Try again' }[
                  kind
                ]
              }
            </button>
          </div>
        </fieldset>
      </Form>
      {isStored && <p role="status">Your decision is saved. It will be taken when a worker is available.</p>}
    </section>
  );
}

function limitsText({ usd: dollars, minutes, rounds }: Partial<Budget>): string {
  const limits = [dollars && usd(dollars), minutes && counted(minutes, 'minute'), rounds && counted(rounds, 'round')];
  return limits.filter(Boolean).join(' and ');
}
