import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Session, SessionPage, Status } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import type { Client } from '../../client.ts';
import { counted, duration, firstLine, titleOf, usd } from '../format.ts';
import { useNow, usePolled } from '../live.ts';
import { Problem } from '../parts/action.tsx';
import { CurrentActivity, StatusBadge } from '../parts/status.tsx';
import { sessionHref, usePage } from '../route.ts';

const PAGE_SIZE = 30;
const GROUPS: [string, Status[]][] = [
  ['Needs you', ['waiting']],
  ['At work', ['running']],
  ['Ended', ['agreed', 'cancelled', 'failed']],
];

export function SessionList(): JSX.Element {
  const [pages, setPages] = useState(1);
  const { value, error } = usePolled((client) => loadSessions(client, pages), { version: pages });
  const waiting = value?.items.filter(({ status }) => status === 'waiting').length;
  usePage(waiting ? `(${waiting}) Sessions` : 'Sessions');
  useEffect(() => {
    if (value && !value.items.length) location.replace('#/new');
  }, [value]);

  if (!value?.items.length) return <Problem text={error} />;
  return (
    <div class="narrow">
      <h1>Sessions</h1>
      {GROUPS.map(([title, statuses]) => {
        const sessions = value.items.filter(({ status }) => statuses.includes(status));
        return sessions.length ? <Group key={title} title={title} sessions={sessions} /> : null;
      })}
      {value.next && (
        <button type="button" class="more" onClick={() => setPages(pages + 1)}>
          Show older sessions
        </button>
      )}
    </div>
  );
}

/** Live sessions are asked for by status, since one that waits may be older than any page of the newest. */
async function loadSessions(client: Client, pages: number): Promise<SessionPage> {
  const load = async (status?: Status): Promise<SessionPage> => {
    let all = await client.list({ status, limit: PAGE_SIZE });
    for (let page = 1; page < pages && all.next; page++) {
      const { items, next } = await client.list({ status, limit: PAGE_SIZE, cursor: all.next });
      all = { items: [...all.items, ...items], next };
    }
    return all;
  };
  const newest = await load();
  if (!newest.next) return newest;
  const lists = [newest, ...(await Promise.all([load('waiting'), load('running')]))];
  const byId = new Map(lists.flatMap(({ items }) => items.map((session) => [session.id, session])));
  return { items: [...byId.values()], next: newest.next };
}

function Group({ title, sessions }: { title: string; sessions: Session[] }): JSX.Element {
  const now = useNow(30_000);
  return (
    <section class="group" aria-label={title}>
      <h2>{title}</h2>
      <div class="card">
        {sessions.map((session) => (
          <a key={session.id} class="row" href={sessionHref(session.id)}>
            <b class="clip">{titleOf(session)}</b>
            <StatusBadge status={session.status} />
            <span class="clip muted">{latestOf(session)}</span>
            <span class="facts">
              {session.repo && <span class="clip">{firstLine(session.repo.split('/').findLast(Boolean) ?? '/')}</span>}
              <span>round {session.round}</span>
              <span>{usd(session.usage.usd)}</span>
              <span>{duration(now - Date.parse(session.createdAt))} ago</span>
            </span>
          </a>
        ))}
      </div>
    </section>
  );
}

function latestOf({ mode, status, escalation, progress, failure, result, findings }: Session): JSX.Element | string {
  if (escalation) return firstLine(escalation.question);
  if (failure) return firstLine(failure.message);
  if (status === 'running') return progress ? <CurrentActivity progress={progress} /> : 'Starting';
  if (status === 'agreed' && MODES[mode].delivers && result) return `${counted(result.files.length, 'file')} changed`;
  return counted(findings.filter((finding) => finding.status === 'open').length, 'open finding');
}
