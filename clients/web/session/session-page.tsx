import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ExchangeEntry, Session, SessionEvent } from '../../../protocol/api/session.ts';
import { hasEnded } from '../../../protocol/api/status.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { useEvents, usePolled } from '../live.ts';
import { Problem } from '../parts/action.tsx';
import { sessionHref, usePage } from '../route.ts';
import { Checks } from './checks.tsx';
import { Cost, type RoundCosts } from './cost.tsx';
import { Diff } from './diff.tsx';
import { Escalation } from './escalation.tsx';
import { Exchange } from './exchange.tsx';
import { Heading } from './heading.tsx';
import { Ledger } from './ledger.tsx';
import { NoteForm } from './note-form.tsx';
import { Outcome } from './outcome.tsx';

export function SessionPage({ id, tab = 'exchange' }: { id: string; tab?: string }): JSX.Element {
  const polled = usePolled((client) => client.get(id), { isFinal: ({ status }) => hasEnded(status) });
  const { value: session, refresh } = polled;
  const { entries, costs } = useHistory(id, refresh);
  usePage(session ? `${session.escalation ? 'Needs you: ' : ''}${session.title}` : 'Session');
  if (!session) return <Problem text={polled.error} />;

  return (
    <>
      <Heading session={session} onChange={refresh} />
      {session.escalation && (
        <Escalation key={session.escalation.id} session={session} escalation={session.escalation} onChange={refresh} />
      )}
      {hasEnded(session.status) && <Outcome session={session} onChange={refresh} />}
      <Tabs session={session} current={tab} />
      {tab === 'exchange' && <Exchange session={session} entries={entries} />}
      {tab === 'ledger' && <Ledger session={session} />}
      {tab === 'diff' && <Diff session={session} />}
      {tab === 'checks' && <Checks checks={session.checks} />}
      {tab === 'cost' && <Cost session={session} costs={costs} />}
      {!hasEnded(session.status) && <NoteForm session={session} />}
    </>
  );
}

/** The exchange and costs, from the events. A long session replays thousands at once, so they are drawn in batches. */
function useHistory(id: string, onChange: () => void): { entries: ExchangeEntry[]; costs: RoundCosts } {
  const history = useMemo(
    () => ({ entries: [] as ExchangeEntry[], costs: [] as RoundCosts, ended: false, due: false }),
    [],
  );
  const [, redraw] = useState({});

  const take = ({ type, data }: SessionEvent): void => {
    if (type === 'status') history.ended = hasEnded(data.status);
    if (type === 'report' || type === 'decision' || type === 'note') history.entries.push(data);
    if (type === 'step') {
      const spent = history.costs[data.round] ?? {};
      history.costs[data.round] = { ...spent, [data.who]: (spent[data.who] ?? 0) + data.usd };
    }
    if (history.due) return;
    history.due = true;
    requestAnimationFrame(() => {
      history.due = false;
      redraw({});
      onChange();
    });
  };
  useEvents(id, take, () => history.ended);
  return history;
}

function Tabs({ session, current }: { session: Session; current: string }): JSX.Element {
  const { mode, findings, critiques, checks } = session;
  const tabs = [
    'exchange',
    'ledger',
    'diff',
    ...(MODES[mode].gatesOnChecks || session.checks.length ? ['checks'] : []),
    'cost',
  ];
  const open = [...findings, ...critiques].filter(({ status }) => status === 'open').length;
  const failing = checks.filter(({ round, passed }) => !passed && round === checks.at(-1)?.round).length;
  return (
    <nav class="tabs" aria-label="Session">
      {tabs.map((tab, index) => (
        <a
          key={tab}
          href={sessionHref(session.id, tab)}
          aria-current={tab === current ? 'page' : undefined}
          aria-keyshortcuts={`${index + 1}`}
          title={`Press ${index + 1}`}
        >
          {tab}
          {tab === 'ledger' && open > 0 && <small>{open} open</small>}
          {tab === 'checks' && failing > 0 && <small>{failing} failing</small>}
        </a>
      ))}
    </nav>
  );
}
