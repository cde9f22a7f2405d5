// Text whose field has gone, because the session ended or its question was answered elsewhere.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ExchangeEntry, Session } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { Draft, useDraft } from '../drafts.ts';
import { Field, Form } from '../parts/form.tsx';
import { startDraftName } from '../start/start.ts';
import type { History } from './history.ts';
import { decisionDraftName, noteDraftName, sendNote } from './notes.ts';

const AMENDMENTS: Record<string, string> = {
  checks: 'list of checks',
  setup: 'set-up',
  protect: 'list of protected paths',
  env: 'list of variables',
  'services.command': 'service',
  'services.ready': 'test of a service',
};

interface Props {
  id: string;
  /** Undefined if it has been deleted. */
  session?: Session;
  history: History;
}

export function Unsent(props: Props): JSX.Element {
  const { id, session, history } = props;
  const closed = history.escalationIds.filter((escalationId) => escalationId !== session?.escalation?.id);
  const isOver = !session || hasEnded(session.status);
  return (
    <>
      {closed.map((escalationId) => (
        <Kept key={escalationId} {...props} what="answer" name={decisionDraftName(id, escalationId)} isOver={isOver} />
      ))}
      {isOver && <Kept {...props} what="note" name={noteDraftName(id)} isOver />}
    </>
  );
}

function Kept(props: Props & { what: string; name: string; isOver: boolean }): JSX.Element | null {
  const { id, session, history, what, name, isOver } = props;
  const draft = useDraft(name);
  const card = useRef<HTMLElement>(null);
  const text = draft.get('text')?.trim() ?? '';
  const amended = draft.names().filter((field) => labelOf(field));
  const names = draft.names().filter((field) => field === 'text' || amended.includes(field));
  // Its send may have arrived although the reply did not.
  const isThis = ({ summary, content }: ExchangeEntry): boolean =>
    summary.endsWith(text) && (!amended.length || 'amend' in content);
  const wasSent = text === draft.get('sent') && history.userEntries.some(isThis);
  // Once it is shown, it stays while its text is rewritten.
  const isShown = !wasSent && names.some((field) => card.current || draft.get(field)?.trim());

  // Someone who was typing when the field went away goes on here, and their keys are not taken for shortcuts.
  useLayoutEffect(() => {
    const field = card.current?.querySelector<HTMLTextAreaElement>(`[name="${draft.lastTyped}"]`);
    if (!field || document.activeElement !== document.body) return;
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }, [isShown]);

  const from = session && canFollowUp(session) ? id : undefined;
  const carryOver = async (): Promise<void> => {
    const form = Draft.named(startDraftName(from));
    form.set(Object.fromEntries(amended.map((field) => [field, draft.get(field)])));
    form.set({ task: [form.get('task'), text].filter(Boolean).join('\n\n') });
    draft.clear();
    location.hash = from ? `#/new/${from}` : '#/new';
  };

  if (!isShown) return null;
  return (
    <section class="card notice" data-kind="waiting" aria-label={`Unsent ${what}`} ref={card}>
      <h2>{isOver ? 'The session has ended' : 'The session went on'} before you sent this</h2>
      <Form draft={draft} onSend={isOver ? carryOver : () => sendNote(id, draft)}>
        {names.map((field) => (
          <Field
            key={field}
            name={field}
            label={`Your ${labelOf(field) ?? what} was not sent`}
            rows={1}
            isCode={field !== 'text'}
          />
        ))}
        <div class="buttons">
          {isOver && <button type="submit">Use it in a {from ? 'follow-up' : 'new session'}</button>}
          {!isOver && names.includes('text') && <button type="submit">Send it as a note</button>}
          <button type="button" class="quiet" onClick={() => draft.clear()}>
            Discard
          </button>
        </div>
      </Form>
    </section>
  );
}

/** Undefined for a field that holds no amended text. */
function labelOf(field: string): string | undefined {
  return AMENDMENTS[field.replace(/\.\d+/, '')];
}

export function canFollowUp({ repo, hasBegun }: Session): boolean {
  return repo !== null && hasBegun;
}
