// Text whose field has gone, because the session ended or its question was answered elsewhere.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Session } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { Draft, useDraft } from '../drafts.ts';
import { Field, Form } from '../parts/form.tsx';
import { startDraftName } from '../start/start.ts';
import type { History } from './history.ts';
import { decisionDraftName, noteDraftName, sendNote } from './notes.ts';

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

function Kept({
  id,
  session,
  history,
  what,
  name,
  isOver,
}: Props & { what: string; name: string; isOver: boolean }): JSX.Element | null {
  const draft = useDraft(name);
  const card = useRef<HTMLElement>(null);
  const text = draft.get('text')?.trim() ?? '';
  // Its send may have arrived although the reply did not.
  const wasSent = text === draft.get('sent') && history.userTexts.some((sent) => sent.endsWith(text));
  const isShown = text !== '' && !wasSent;

  // Someone who was typing when the field went away goes on here, and their keys are not taken for shortcuts.
  useLayoutEffect(() => {
    const field = card.current?.querySelector('textarea');
    if (!field || !draft.wasEdited || document.activeElement !== document.body) return;
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }, [isShown]);

  const from = session && canFollowUp(session) ? id : undefined;
  const carryOver = async (): Promise<void> => {
    const form = Draft.named(startDraftName(from));
    form.set({ task: [form.get('task'), text].filter(Boolean).join('\n\n') });
    draft.clear();
    location.hash = from ? `#/new/${from}` : '#/new';
  };

  if (!isShown) return null;
  return (
    <section class="card notice" data-kind="waiting" aria-label={`Unsent ${what}`} ref={card}>
      <Form draft={draft} onSend={isOver ? carryOver : () => sendNote(id, draft)}>
        <Field
          name="text"
          label={`Your ${what} was not sent`}
          hint={isOver ? 'The session has ended.' : 'The session went on without it.'}
          rows={1}
        />
        <div class="buttons">
          <button type="submit">
            {isOver ? `Use it in a ${from ? 'follow-up' : 'new session'}` : 'Send it as a note'}
          </button>
          <button type="button" class="quiet" onClick={() => draft.clear()}>
            Discard
          </button>
        </div>
      </Form>
    </section>
  );
}

export function canFollowUp({ repo, hasBegun }: Session): boolean {
  return repo !== null && hasBegun;
}
