import type { ComponentChildren, JSX } from 'preact';
import type { Critique, Finding, Session } from '../../../protocol/api/session.ts';
import { firstLine, showControlCharacters, sideOf } from '../format.ts';
import { Fold, Paged } from '../parts/lazy.tsx';
import { fileHref } from '../route.ts';
import { Inline, Markdown } from '../text/markdown.tsx';
import { Output } from '../text/output.tsx';
import { Badge, Text } from '../text/text.tsx';

type LedgerItem = Finding | Critique;

export function Ledger({ session }: { session: Session }): JSX.Element {
  const items = [...session.findings, ...session.critiques];
  if (!items.length) return <p class="empty">No finding has been raised.</p>;
  const open = items.filter(({ status }) => status === 'open');
  const settled = items.filter(({ status }) => status !== 'open');
  return (
    <div class="stack">
      <Paged items={[...open, ...settled]} size={250}>
        {(item) => <Item key={item.id} item={item} session={session} startsOpen={item.status === 'open'} />}
      </Paged>
    </div>
  );
}

interface ItemProps {
  item: LedgerItem;
  session: Pick<Session, 'id' | 'mode'>;
  startsOpen?: boolean;
  statusText?: string;
  /** Goes below its evidence. */
  children?: ComponentChildren;
}

/** A finding or a critique, with all that was said about it. */
export function Item(props: ItemProps): JSX.Element {
  const { item, startsOpen, statusText } = props;
  const Line = isHubos(item) ? Text : Inline;
  const summary = (
    <>
      <b class="id">{item.id}</b>
      {'severity' in item && <Badge kind={item.severity} />}
      <span class="clip grow">
        <Line>{firstLine(claimOf(item))}</Line>
      </span>
      <Badge kind={item.status}>{statusText}</Badge>
    </>
  );
  return (
    <Fold class="card fold finding" summary={summary} startsOpen={startsOpen}>
      {() => <Details {...props} />}
    </Fold>
  );
}

function Details({ item, session, children }: ItemProps): JSX.Element {
  const Prose = proseOf(item);
  const location = 'location' in item ? item.location : null;
  const facts: Record<string, ComponentChildren> = {
    About: 'about' in item && item.about,
    Where: location && <a href={fileHref(session.id, location.path)}>{placeText(location)}</a>,
    Claim: <Prose>{claimOf(item)}</Prose>,
    Evidence: <Evidence text={item.evidence} isHubos={isHubos(item)} />,
    Required: <Prose>{demandOf(item)}</Prose>,
    Proof: 'proven' in item && item.proven && 'Hubo ran it, and saw it fail.',
  };
  return (
    <div class="item">
      <dl>
        {Object.entries(facts).map(
          ([term, fact]) =>
            fact && (
              <div key={term}>
                <dt>{term}</dt>
                <dd>{fact}</dd>
              </div>
            ),
        )}
      </dl>
      <div class="stack">
        <ol class="history" aria-label="History">
          {item.history.map(({ round, by, action, evidence }, index) => (
            <li key={index} data-side={sideOf(by, session.mode)}>
              <p class="facts">
                <b>{by}</b> <Badge kind={action} /> round {round}
              </p>
              {evidence && evidence !== item.evidence && <Evidence text={evidence} isHubos={by === 'hubo'} />}
            </li>
          ))}
        </ol>
        {children}
      </div>
    </div>
  );
}

/** Hubo's own evidence is what a command printed, and a role's is Markdown. */
export function Evidence({ text, isHubos: isOutput }: { text: string; isHubos: boolean }): JSX.Element {
  return isOutput ? <Output text={text} /> : <Markdown>{text}</Markdown>;
}

export function isHubos(item: LedgerItem): boolean {
  return item.history[0]?.by === 'hubo';
}

export function proseOf(item: LedgerItem): typeof Text {
  return isHubos(item) ? Text : Markdown;
}

export function placeText({ path, line }: NonNullable<Finding['location']>): string {
  return `${showControlCharacters(path)}:${line}`;
}

export function claimOf(item: LedgerItem): string {
  return 'claim' in item ? item.claim : item.challenge;
}

export function demandOf(item: LedgerItem): string {
  return 'claim' in item ? item.requiredOutcome : item.requiredReconciliation;
}
