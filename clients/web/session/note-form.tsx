import type { JSX } from 'preact';
import type { Session } from '../../../protocol/api/session.ts';
import { useDraft } from '../drafts.ts';
import { Field, Form } from '../parts/form.tsx';
import { noteDraftName, sendNote } from './notes.ts';

export function NoteForm({ session: { id, status } }: { session: Session }): JSX.Element {
  const draft = useDraft(noteDraftName(id));
  return (
    <div class="note" data-status={status}>
      <Form draft={draft} onSend={() => sendNote(id, draft)}>
        <Field name="text" label="Note" placeholder="A note for both roles" rows={1} isLabelHidden required />
        <button type="submit">Send note</button>
      </Form>
    </div>
  );
}
