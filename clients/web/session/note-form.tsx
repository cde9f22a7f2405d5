import type { JSX } from 'preact';
import type { Session } from '../../../protocol/api/session.ts';
import { api } from '../connection.ts';
import { Problem, useAction } from '../parts/action.tsx';
import { Form } from '../parts/form.tsx';

export function NoteForm({ session: { id, status } }: { session: Session }): JSX.Element {
  const action = useAction();
  const send = async (text: string, form: HTMLFormElement): Promise<void> => {
    await api().note(id, text);
    form.reset();
  };
  return (
    <div class="note" data-status={status}>
      <Form onSend={(values, form) => action.run(() => send(values.text('note') ?? '', form))}>
        <textarea name="note" rows={1} aria-label="Note" placeholder="A note for both roles" required />
        <button type="submit" disabled={action.busy}>
          Send note
        </button>
      </Form>
      <Problem text={action.error} />
    </div>
  );
}
