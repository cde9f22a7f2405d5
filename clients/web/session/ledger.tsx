import type { JSX } from 'preact';
import type { Mode } from '../../../protocol/api/request.ts';
import type { Critique, Finding, Session } from '../../../protocol/api/session.ts';
import { firstLine, showControlCharacters, sideOf } from '../format.ts';
import { Fold, Paged } from '../parts/lazy.tsx';
import { Badge, Text } from '../parts/text.tsx';

type LedgerItem = Finding | Critique;

export function Ledger({ session }: { session: Session }): JSX.Element {
  const items = [...session.findings, ...session.critiques];
  if (!items.length) return <p class="empty">No finding has been raised.</p>;
  const open = items.filter(({ status }) => status === 'open');
  const settled = items.filter(({ status }) => status !== 'open');
  return (
    <div class="stack">
      <Paged items={[...open, ...settled]} size={250}>
        {(item) => <Item key={item.id} item={item} mode={session.mode} startsOpen={item.status === 'open'} />}
      </Paged>
    </div>
  );
}

/** A finding or a critique, with all that was said about it. */
export function Item({ item, mode, startsOpen }: { item: LedgerItem; mode: Mode; startsOpen?: boolean }): JSX.Element {
  const summary = (
    <>
      <b class="id">{item.id}</b>
      {'severity' in item && <Badge kind={item.severity} />}
      <span class="clip grow">{firstLine(claimOf(item))}</span>
      <Badge kind={item.status} />
    </>
  );
  return (
    <Fold summary={summary} startsOpen={startsOpen}>
      {() => (
        <div class="item">
          <dl>
            {factsOf(item).map(([term, text]) => (
              <div key={term}>
                <dt>{term}</dt>
                <dd>
                  <Text>{text}</Text>
                </dd>
              </div>
            ))}
          </dl>
          <ol class="history" aria-label="History">
            {item.history.map(({ round, by, action, evidence }, index) => (
              <li key={index} data-side={sideOf(by, mode)}>
                <p class="facts">
                  <b>{by}</b> <Badge kind={action} /> round {round}
                </p>
                {evidence !== item.evidence && <Text>{evidence}</Text>}
              </li>
            ))}
          </ol>
        </div>
      )}
    </Fold>
  );
}

export function claimOf(item: LedgerItem): string {
  return 'claim' in item ? item.claim : item.challenge;
}

export function demandOf(item: LedgerItem): string {
  return 'claim' in item ? item.requiredOutcome : item.requiredReconciliation;
}

function factsOf(item: LedgerItem): [string, string][] {
  const said: [string, string][] = [
    ['Claim', claimOf(item)],
    ['Evidence', item.evidence],
    ['Required', demandOf(item)],
  ];
  if (!('claim' in item)) return [['About', item.about], ...said];
  if (item.location) said.unshift(['Where', `${showControlCharacters(item.location.path)}:${item.location.line}`]);
  if (item.proven) said.push(['Proof', 'Hubo ran it, and saw it fail.']);
  return said;
}
