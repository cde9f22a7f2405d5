// The fields that both a new session and a decision may carry. Each is named by its path in the request.
import type { JSX } from 'preact';
import type { Budget, Mode } from '../../../protocol/api/request.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { SIDES } from '../format.ts';
import { useLoaded } from '../live.ts';
import { Field, useForm } from './form.tsx';
import { serviceCount } from './terms.ts';

const LIMITS: Record<keyof Budget, string> = { usd: 'dollars', minutes: 'minutes', rounds: 'rounds' };

/** `ifBlank` has the limits that hold where nothing is typed. */
export function BudgetFields({ ifBlank }: { ifBlank: Budget }): JSX.Element {
  return (
    <div class="fields">
      {(Object.keys(LIMITS) as (keyof Budget)[]).map((limit) => (
        <Field
          key={limit}
          name={`budget.${limit}`}
          label={`Limit in ${LIMITS[limit]}`}
          type="number"
          step={limit === 'rounds' ? 1 : 'any'}
          placeholder={`${ifBlank[limit] ?? 'no limit'}`}
        />
      ))}
    </div>
  );
}

export function ChecksField({ ifBlank }: { ifBlank: string }): JSX.Element {
  const hint = `Commands that test the work, one a line. If blank, ${ifBlank}.`;
  return <Field name="checks" label="Checks" hint={hint} rows={2} isCode />;
}

/** All that a decision can amend, but for the checks. */
export function TermFields({ mode }: { mode: Mode }): JSX.Element {
  return (
    <>
      <Field name="setup" label="Set-up" hint="Commands that prepare a checkout, one a line." rows={2} isCode />
      {MODES[mode].fields.includes('protect') && (
        <Field
          name="protect"
          label="Protected paths"
          hint="Globs that the change may not touch, one a line."
          rows={2}
          isCode
        />
      )}
      <Field name="env" label="Variables" hint="NAME=value for every command, one a line." rows={2} isCode />
      <ServiceFields />
      <RunFields mode={mode} />
    </>
  );
}

/** There is always one more row than is filled in. */
function ServiceFields(): JSX.Element[] {
  const { typed } = useForm();
  return Array.from({ length: serviceCount(typed) + 1 }, (_, at) => (
    <div key={at} class="fields">
      <Field
        name={`services.${at}.command`}
        label={`Service ${at + 1}`}
        hint="A server that the commands need."
        rows={1}
        isCode
      />
      <Field
        name={`services.${at}.ready`}
        label={`Test of service ${at + 1}`}
        hint="Passes once it is ready."
        rows={1}
        isCode
      />
      <Field
        name={`services.${at}.timeoutSeconds`}
        label={`Seconds for service ${at + 1}`}
        type="number"
        placeholder="60"
      />
    </div>
  ));
}

function RunFields({ mode }: { mode: Mode }): JSX.Element {
  const { value: engines } = useLoaded((client) => client.engines());
  const named = engines?.items.map(({ name, lacksKey }) => [name, lacksKey ? `${name} (has no key)` : name]) ?? [];
  return (
    <div class="fields">
      {SIDES.map((side) => (
        <Field
          key={side}
          name={`engines.${side}`}
          label={`Engine of the ${MODES[mode][side].role}`}
          options={{ '': 'As it is set', ...Object.fromEntries(named) }}
        />
      ))}
      <Field name="checkTimeoutSeconds" label="Seconds a check may take" type="number" step="any" />
    </div>
  );
}
