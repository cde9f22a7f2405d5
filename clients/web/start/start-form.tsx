import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Mode } from '../../../protocol/api/request.ts';
import type { Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { useDraft } from '../drafts.ts';
import { useLoaded } from '../live.ts';
import { Problem } from '../parts/action.tsx';
import { Choice, Field, Form } from '../parts/form.tsx';
import { ChecksField } from '../parts/settings.tsx';
import type { Values } from '../parts/values.ts';
import { sessionHref, usePage } from '../route.ts';
import { AttachmentsField, useAttachments } from './attachments.tsx';
import { MoreSettings, RepoField, TargetFields } from './fields.tsx';
import { blankTaskMeaning, Followed } from './follow-up.tsx';
import { start, startDraftName } from './start.ts';

const MODE_CHOICES: [Mode, string, string][] = [
  ['implement', 'Make a change', 'A worker writes it, and a reviewer challenges it.'],
  ['review', 'Review code', 'A reviewer finds faults, and a critic challenges them.'],
];

const TASK_LABELS: Record<Mode, string> = { implement: 'Task', review: 'What to look at' };
const INITIAL = { mode: 'implement', targetKind: 'uncommitted' };

/** `from` is the id of an ended session to follow up, whose request gives the defaults. */
export function StartForm({ from }: { from?: string }): JSX.Element {
  const { value: earlier, error } = useLoaded(async (client) => (from ? client.get(from) : null));
  const title = from ? 'Follow up' : 'Start a session';
  usePage(title);
  return (
    <div class="narrow">
      <h1>{title}</h1>
      <Problem error={error} />
      {earlier && <Followed session={earlier} />}
      {(!from || earlier) && <RequestForm earlier={earlier ?? undefined} />}
    </div>
  );
}

function RequestForm({ earlier }: { earlier?: Session }): JSX.Element {
  const draft = useDraft(startDraftName(earlier?.id));
  const attachments = useAttachments(draft);
  const [startingId, setStartingId] = useState<string>();
  const card = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => card.current?.querySelector('textarea')?.focus({ preventScroll: true }), []);

  const send = async (values: Values): Promise<void> => {
    // The user may go elsewhere meanwhile.
    const isShown = (): boolean => card.current !== null;
    const id = await start({ values, draft, attachments, from: earlier?.id, onStarting: setStartingId, isShown });
    if (isShown()) location.hash = sessionHref(id);
  };
  const clear = (): void => {
    if (!confirm('Clear all that you typed here?')) return;
    draft.clear();
    attachments.set([]);
  };

  const mode = (draft.get('mode') ?? INITIAL.mode) as Mode;
  // A target says what to work on, so the task is optional. A pasted target needs no repository either.
  const hasTarget = MODES[mode].fields.includes('target');
  const isPasted = hasTarget && ['patch', 'text'].includes(draft.get('targetKind') ?? '');
  const ifBlank = earlier && blankTaskMeaning(earlier, mode);
  return (
    <div class="card start" ref={card}>
      <Form draft={draft} initial={INITIAL} onSend={send} afterwards={() => setStartingId(undefined)}>
        <div class="fields" role="radiogroup" aria-label="Mode">
          {MODE_CHOICES.map(([value, label, hint]) => (
            <Choice key={value} name="mode" value={value}>
              <b>{label}</b>
              <small>{hint}</small>
            </Choice>
          ))}
        </div>
        <Field name="task" label={TASK_LABELS[mode]} hint={ifBlank} rows={4} required={!hasTarget && !ifBlank} />
        {!earlier && <RepoField required={!isPasted} />}
        {hasTarget && !earlier && <TargetFields />}
        <ChecksField ifBlank={earlier ? 'those of that session' : 'those in hubo.json or the usual test command'} />
        <AttachmentsField attachments={attachments} />
        <MoreSettings mode={mode} earlier={earlier} />
        <div class="buttons">
          <button type="submit" class="primary">
            Start
          </button>
          <button type="button" class="quiet" onClick={clear}>
            Clear the form
          </button>
          <p class="muted" role="status">
            {startingId && (
              <>
                Taking the baseline… <a href={sessionHref(startingId)}>Watch it</a>
              </>
            )}
          </p>
        </div>
      </Form>
    </div>
  );
}
