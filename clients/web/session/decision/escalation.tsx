import type { JSX, RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Decision } from '../../../../protocol/api/request.ts';
import type { Escalation as Asked, Session } from '../../../../protocol/api/session.ts';
import { api } from '../../connection.ts';
import { useDraft } from '../../drafts.ts';
import { useLoaded } from '../../live.ts';
import { Field, Form } from '../../parts/form.tsx';
import { ChecksField, TermFields } from '../../parts/settings.tsx';
import { fieldsOf, termsOf } from '../../parts/terms.ts';
import { ifAny, type Values } from '../../parts/values.ts';
import { Mistake } from '../../problems.ts';
import { Inline, Markdown } from '../../text/markdown.tsx';
import { decisionDraftName } from '../notes.ts';
import { BudgetChoice, limitsOf } from './budget.tsx';
import { Dispute, rulingsOf, Stalemate } from './dispute.tsx';
import { Pause, titleOf } from './pause.tsx';

const SEND_LABELS = { question: 'Send answer', stalemate: 'Send decision', blocked: 'Try again' };

interface Props {
  session: Session;
  escalation: Asked;
  onChange: () => void;
}

/** One form for every kind: each button sends the decision that it names, with whatever else was filled in. */
export function Escalation({ session, escalation, onChange }: Props): JSX.Element {
  const { id, kind, question, options, findingIds } = escalation;
  const draft = useDraft(decisionDraftName(session.id, id));
  const { value: settings } = useLoaded((client) => client.settings(session.id));
  const card = useRef<HTMLElement>(null);

  const send = async (values: Values): Promise<void> => {
    const sent = values.text('text');
    const decision: Decision = {
      escalationId: id,
      text: [values.text('option'), sent].filter(Boolean).join('\n\n') || undefined,
      rulings: rulingsOf(values, findingIds),
      budget: kind === 'budget' ? limitsOf(values, session, escalation) : undefined,
      amend: ifAny(termsOf(values, settings)),
    };
    requireAnswer(escalation, decision);
    draft.set({ sent: sent ?? '' });
    const changes = draft.watch();
    await api().decide(session.id, decision);
    const typedMeanwhile = { ...changes(), text: draft.without('text', sent) || undefined };
    draft.clear();
    draft.set(typedMeanwhile);
  };

  return (
    <section class="card notice" data-kind="waiting" aria-label="Decision" ref={card} tabIndex={-1}>
      <h2>{titleOf(escalation)}</h2>
      <Form draft={draft} initial={settings && fieldsOf(settings, session.engines)} onSend={send} afterwards={onChange}>
        {/* Enter in a field presses a form's first button, which must not be one that takes a side. */}
        <button type="submit" hidden />
        {kind === 'question' && <Markdown>{question}</Markdown>}
        {kind === 'question' && findingIds.map((about) => <Dispute key={about} session={session} id={about} />)}
        {kind === 'stalemate' && <Stalemate session={session} escalation={escalation} />}
        {(kind === 'blocked' || kind === 'budget') && <Pause escalation={escalation} />}
        {options.length > 0 && (
          <div class="buttons">
            {options.map((option) => (
              <button key={option} type="submit" class="option" name="option" value={option}>
                <Inline>{option}</Inline>
              </button>
            ))}
          </div>
        )}
        {kind === 'budget' ? (
          <BudgetChoice session={session} escalation={escalation} />
        ) : (
          <Field name="text" label={textLabelOf(escalation)} rows={1} />
        )}
        <div class="send">
          <details class="extra">
            <summary>Also amend the request</summary>
            {settings && <ChecksField ifBlank="there are none" />}
            {settings && <TermFields mode={session.mode} />}
          </details>
          {kind !== 'budget' && (
            <button type="submit" class={options.length || findingIds.length === 1 ? undefined : 'primary'}>
              {SEND_LABELS[kind]}
            </button>
          )}
        </div>
      </Form>
      <p role="status">
        {session.decisionPending && 'A decision is saved. It will be taken when a worker is available.'}
      </p>
      <Reminder card={card} title={titleOf(escalation)} />
    </section>
  );
}

function textLabelOf({ kind, options }: Asked): string {
  if (kind === 'blocked') return 'A hint for the roles, if you have one';
  return kind === 'question' && !options.length ? 'Your answer' : 'Or in your own words';
}

function requireAnswer({ kind, options }: Asked, { text, rulings }: Decision): void {
  if (kind === 'question' && !text)
    throw new Mistake(`${options.length ? 'Choose an option, or type' : 'Type'} an answer.`, 'text');
  if (kind === 'stalemate' && !text && !rulings?.length)
    throw new Mistake('Take a side, or say what is to be done.', 'text');
}

/** Stays in view for as long as the decision is not. */
function Reminder({ card, title }: { card: RefObject<HTMLElement | null>; title: string }): JSX.Element | null {
  const [isInView, setInView] = useState(true);
  useEffect(() => {
    const observer = new IntersectionObserver((sightings) => setInView(!!sightings.at(-1)?.isIntersecting), {
      rootMargin: '-60px 0px',
    });
    if (card.current) observer.observe(card.current);
    return () => observer.disconnect();
  }, []);
  const show = (): void => {
    card.current?.scrollIntoView();
    card.current?.focus();
  };
  return isInView ? null : (
    <button type="button" class="reminder" onClick={show}>
      Needs you: {title.toLowerCase()}
    </button>
  );
}
