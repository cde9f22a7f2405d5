// What the two roles could not settle, with the last word of each.

import type { ComponentChildren, JSX } from 'preact';
import type { Decision } from '../../../../protocol/api/request.ts';
import type { Escalation, Session } from '../../../../protocol/api/session.ts';
import { MODES } from '../../../../protocol/ledger/modes.ts';
import { disputeHeading, stalemateText } from '../../../../protocol/text/escalations.ts';
import { Choice } from '../../parts/form.tsx';
import type { Values } from '../../parts/values.ts';
import { Markdown } from '../../text/markdown.tsx';
import { Badge, Text } from '../../text/text.tsx';
import { claimOf, demandOf, Evidence, isHubos, placeText, proseOf } from '../ledger.tsx';

type Ruling = NonNullable<Decision['rulings']>[number]['ruling'];

export function Stalemate({ session, escalation }: { session: Session; escalation: Escalation }): JSX.Element {
  const { question, findingIds, cause } = escalation;
  const stalemate = cause.kind === 'stalemate' ? cause : undefined;
  const choice = (id: string, ruling: Ruling, label: string): JSX.Element =>
    findingIds.length === 1 ? (
      <button type="submit" name={id} value={ruling}>
        {label}
      </button>
    ) : (
      <Choice name={id} value={ruling}>
        {label}
      </Choice>
    );

  return (
    <>
      {findingIds.map((id, index) => (
        <Dispute
          key={id}
          session={session}
          id={id}
          reason={stalemate?.disputes.map(disputeHeading)[index]}
          forAuthor={choice(id, 'dismiss', `Dismiss ${id}`)}
          forChallenger={choice(id, 'uphold', `Uphold ${id}`)}
        />
      ))}
      {findingIds.length > 1 && (
        <div class="fields">
          <button type="submit" name="all" value="dismiss">
            Dismiss all
          </button>
          <button type="submit" name="all" value="uphold">
            Uphold all
          </button>
        </div>
      )}
      <p class="muted">
        <Text>{stalemate ? stalemateText(stalemate) : question}</Text>
      </p>
    </>
  );
}

export function rulingsOf(values: Values, ids: string[]): Decision['rulings'] {
  return ids.flatMap((id) => {
    const ruling = values.text('all') ?? values.text(id);
    return ruling ? [{ id, ruling: ruling as Ruling }] : [];
  });
}

interface DisputeProps {
  session: Session;
  id: string;
  reason?: string;
  forAuthor?: ComponentChildren;
  forChallenger?: ComponentChildren;
}

export function Dispute({ session, id, reason, forAuthor, forChallenger }: DisputeProps): JSX.Element | null {
  const item = [...session.findings, ...session.critiques].find((candidate) => candidate.id === id);
  if (!item) return null;
  const { author, challenger } = MODES[session.mode];
  const answer = item.history.findLast(({ by }) => by === author.role);
  const ruling = item.history.findLast(({ by, action }) => by === challenger.role && action === 'OPEN');
  const Prose = proseOf(item);
  return (
    <div class="dispute">
      <div class="cells">
        <b class="id">{id}</b>
        {'severity' in item && <Badge kind={item.severity} />}
        {'location' in item && item.location && <code>{placeText(item.location)}</code>}
        <div class="cell-claim">
          <Prose>{claimOf(item)}</Prose>
        </div>
        {reason && <span class="muted">{reason}</span>}
      </div>
      <div class="fields">
        {answer && (
          <div class="entry" data-side="author">
            <header>
              <h3>The {author.role}</h3>
              <Badge kind={answer.action} />
            </header>
            <Markdown>{answer.evidence}</Markdown>
            {forAuthor}
          </div>
        )}
        <div class="entry" data-side="challenger">
          <header>
            <h3>{isHubos(item) ? `Hubo${ruling ? ` and the ${challenger.role}` : ''}` : `The ${challenger.role}`}</h3>
            {'proven' in item && item.proven && <Badge kind="proven" />}
          </header>
          <Evidence text={item.evidence} isHubos={isHubos(item)} />
          {ruling && ruling.evidence !== item.evidence && <Markdown>{ruling.evidence}</Markdown>}
          <div class="cell-required">
            <Prose>{demandOf(item)}</Prose>
          </div>
          {!answer && forAuthor}
          {forChallenger}
        </div>
      </div>
    </div>
  );
}
