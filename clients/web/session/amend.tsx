import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Decision, Mode } from '../../../protocol/api/request.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { ifAny, Lines, type Values } from '../parts/form.tsx';
import { RunFields, runSettingsOf } from '../parts/settings.tsx';

/** Changes to the request that go with a decision. */
export function Amend({ mode }: { mode: Mode }): JSX.Element {
  return (
    <details class="extra">
      <summary>Also amend the request</summary>
      <Replacement name="setup" label="set-up commands" />
      <Replacement name="checks" label="checks" />
      {MODES[mode].fields.includes('protect') && <Replacement name="protect" label="protected paths" />}
      <RunFields mode={mode} placeholder="unchanged" />
    </details>
  );
}

export function amendOf(values: Values): Decision['amend'] {
  const list = (name: string): string[] | undefined =>
    values.all(name).length ? (values.lines(name) ?? []) : undefined;
  return ifAny({ setup: list('setup'), checks: list('checks'), protect: list('protect'), ...runSettingsOf(values) });
}

/** The checkbox distinguishes "replace it with an empty list" from "leave it unchanged". */
function Replacement({ name, label }: { name: string; label: string }): JSX.Element {
  const [isReplaced, setReplaced] = useState(false);
  return (
    <div class="field">
      <label class="check">
        <input type="checkbox" checked={isReplaced} onChange={() => setReplaced(!isReplaced)} /> Replace the {label}
      </label>
      {isReplaced && <Lines name={name} label={`New ${label}`} placeholder="One a line, or blank for none" />}
    </div>
  );
}
