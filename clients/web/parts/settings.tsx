// The fields that both a new session and a decision may carry.
import type { JSX } from 'preact';
import type { Budget, Mode, SessionRequest } from '../../../protocol/api/request.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { SIDES } from '../format.ts';
import { Field, ifAny, type Values } from './form.tsx';

export function BudgetFields({ current }: { current?: Budget }): JSX.Element {
  const field = (limit: keyof Budget, label: string): JSX.Element => (
    <Field label={label}>
      <input
        name={limit}
        type="number"
        min={0}
        step={limit === 'rounds' ? 1 : 'any'}
        placeholder={current ? `${current[limit] ?? 'no limit'}` : 'default'}
      />
    </Field>
  );
  return (
    <div class="fields">
      {field('usd', 'Limit in dollars')}
      {field('minutes', 'Limit in minutes')}
      {field('rounds', 'Limit in rounds')}
    </div>
  );
}

export function budgetOf(values: Values): SessionRequest['budget'] {
  return ifAny({ usd: values.number('usd'), minutes: values.number('minutes'), rounds: values.number('rounds') });
}

export function RunFields({ mode, placeholder }: { mode: Mode; placeholder: string }): JSX.Element {
  return (
    <div class="fields">
      {SIDES.map((side) => (
        <Field key={side} label={`Engine of the ${MODES[mode][side].role}`}>
          <input name={side} placeholder={placeholder} />
        </Field>
      ))}
      <Field label="Seconds a check may take">
        <input name="checkTimeoutSeconds" type="number" min={1} placeholder={placeholder} />
      </Field>
    </div>
  );
}

export function runSettingsOf(values: Values): Pick<SessionRequest, 'engines' | 'checkTimeoutSeconds'> {
  return {
    engines: ifAny({ author: values.text('author'), challenger: values.text('challenger') }),
    checkTimeoutSeconds: values.number('checkTimeoutSeconds'),
  };
}
