import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Mode, SessionRequest, Target } from '../../../protocol/api/request.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { api } from '../connection.ts';
import { usePolled } from '../live.ts';
import { Problem, useAction } from '../parts/action.tsx';
import { Field, Form, Lines, type Values } from '../parts/form.tsx';
import { BudgetFields, budgetOf, RunFields, runSettingsOf } from '../parts/settings.tsx';
import { sessionHref, usePage } from '../route.ts';

const MODE_CHOICES: [Mode, string, string][] = [
  ['implement', 'Make a change', 'A worker writes it, and a reviewer challenges it.'],
  ['review', 'Review code', 'A reviewer finds faults, and a critic challenges them.'],
];

const TASK_LABELS: Record<Mode, string> = { implement: 'Task', review: 'What to look at' };

const TARGETS = {
  uncommitted: 'The uncommitted changes',
  base: 'The commits since a branch or tag',
  paths: 'Files or folders',
  patch: 'A pasted patch',
  text: 'Pasted text, such as a plan',
};
type TargetKind = keyof typeof TARGETS;

/** `from` is the id of an ended session to follow up, whose request gives the defaults. */
export function StartForm({ from }: { from?: string }): JSX.Element {
  const [mode, setMode] = useState<Mode>('implement');
  const [target, setTarget] = useState<TargetKind>('uncommitted');
  const action = useAction();
  const sent = useRef({ body: '', key: '' });
  const task = useRef<HTMLTextAreaElement>(null);
  const title = from ? 'Follow up' : 'Start a session';
  usePage(title);
  useEffect(() => task.current?.focus(), []);

  const start = async (values: Values): Promise<void> => {
    const request = { ...requestOf(values), mode, from };
    const body = JSON.stringify(request);
    // If the answer is lost, sending the same form again finds the session and does not pay for a second one.
    if (body !== sent.current.body) sent.current = { body, key: crypto.getRandomValues(new Uint32Array(4)).join('-') };
    location.hash = sessionHref((await api().start(request, sent.current.key)).id);
  };

  const { fields } = MODES[mode];
  // A target says what to work on, so the task is optional. A pasted target needs no repository either.
  const hasTarget = fields.includes('target');
  return (
    <div class="narrow">
      <h1>{title}</h1>
      {from && (
        <p class="muted">
          It goes on from <a href={sessionHref(from)}>that session's</a> last tree, with its settings and its reports.
        </p>
      )}
      <div class="card start">
        <Form onSend={(values) => action.run(() => start(values))}>
          <div class="fields" role="radiogroup" aria-label="Mode">
            {MODE_CHOICES.map(([value, label, hint]) => (
              <label key={value} class="choice">
                <input type="radio" name="mode" checked={mode === value} onChange={() => setMode(value)} />
                <b>{label}</b>
                <small>{hint}</small>
              </label>
            ))}
          </div>
          <Field label={TASK_LABELS[mode]}>
            <textarea name="task" ref={task} rows={4} required={!hasTarget && !from} />
          </Field>
          {!from && <RepoField required={!hasTarget || !['patch', 'text'].includes(target)} />}
          <Field
            label="Checks"
            hint="Commands that test the work, one a line. If blank, those in hubo.json or the usual test command."
          >
            <Lines name="checks" placeholder="npm test" />
          </Field>
          {hasTarget && !from && <TargetFields kind={target} onChange={setTarget} />}
          <MoreSettings mode={mode} />
          <Problem text={action.error} />
          <button type="submit" class="primary" disabled={action.busy}>
            Start
          </button>
        </Form>
      </div>
    </div>
  );
}

function RepoField({ required }: { required: boolean }): JSX.Element {
  const recent = usePolled((client) => client.list({ limit: 20 }), { isFinal: () => true });
  const repos = [...new Set(recent.value?.items.flatMap(({ repo }) => repo ?? []))];
  return (
    <Field label="Repository" hint="An absolute path on the service's machine, or a git URL.">
      <input name="repo" class="mono" list="repos" required={required} spellcheck={false} autocapitalize="off" />
      <datalist id="repos">
        {repos.map((repo) => (
          <option key={repo} value={repo} />
        ))}
      </datalist>
    </Field>
  );
}

function TargetFields({ kind, onChange }: { kind: TargetKind; onChange: (kind: TargetKind) => void }): JSX.Element {
  return (
    <>
      <Field label="Target">
        <select value={kind} onChange={(event) => onChange(event.currentTarget.value as TargetKind)}>
          {Object.entries(TARGETS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      {kind === 'base' && (
        <Field label="Base">
          <input name="base" class="mono" placeholder="main" required />
        </Field>
      )}
      {kind !== 'base' && kind !== 'uncommitted' && (
        <Field label={{ paths: 'Paths, one a line', patch: 'Patch', text: 'Text' }[kind]}>
          <textarea name={kind} class="mono" rows={4} required spellcheck={false} />
        </Field>
      )}
    </>
  );
}

function MoreSettings({ mode }: { mode: Mode }): JSX.Element {
  return (
    <details class="extra">
      <summary>More settings</summary>
      <Field label="Criteria" hint="What the result must satisfy, one a line.">
        <textarea name="criteria" rows={2} />
      </Field>
      <Field label="Set-up" hint="Commands that prepare a checkout, one a line.">
        <Lines name="setup" placeholder="npm ci" />
      </Field>
      {MODES[mode].delivers && (
        <>
          <Field label="Protected paths" hint="Globs that the change may not touch, one a line.">
            <Lines name="protect" placeholder="migrations/**" />
          </Field>
          <div class="fields">
            <Field label="Start from">
              <input name="ref" placeholder="the working tree as it stands" />
            </Field>
            <Field label="On agreement">
              <select name="deliver">
                <option value="">Add a branch, if it is a path</option>
                <option value="apply">Also apply to the working tree</option>
                <option value="none">Only keep the diff</option>
              </select>
            </Field>
          </div>
        </>
      )}
      <BudgetFields />
      <RunFields mode={mode} placeholder="default" />
    </details>
  );
}

function requestOf(values: Values): SessionRequest {
  return {
    task: values.text('task'),
    repo: values.text('repo'),
    ref: values.text('ref'),
    checks: values.lines('checks'),
    criteria: values.lines('criteria'),
    setup: values.lines('setup'),
    protect: values.lines('protect'),
    deliver: values.text('deliver') as SessionRequest['deliver'],
    target: targetOf(values),
    budget: budgetOf(values),
    ...runSettingsOf(values),
  };
}

function targetOf(values: Values): Target | undefined {
  const base = values.text('base');
  const paths = values.lines('paths');
  // White space counts in these two, so they are not trimmed.
  const [patch] = values.all('patch');
  const [text] = values.all('text');
  if (base) return { base };
  if (paths) return { paths };
  if (patch) return { patch };
  return text ? { text } : undefined;
}
