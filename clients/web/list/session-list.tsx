import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Session, SessionPage, Status } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import type { Client } from '../../client.ts';
import { counted, duration, firstLine, usd } from '../format.ts';
import { useNow, usePolled } from '../live.ts';
import { Problem } from '../parts/action.tsx';
import { CurrentActivity, StatusBadge } from '../parts/status.tsx';
import { sessionHref, usePage } from '../route.ts';

const PAGE_SIZE = 30;
const MAX_QUERY_CHARACTERS = 500;
const GROUPS: [string, Status[]][] = [
  ['Needs you', ['waiting']],
  ['At work', ['running']],
  ['Ended', ['agreed', 'cancelled', 'failed']],
];

export function SessionList(): JSX.Element {
  const [pages, setPages] = useState(1);
  const [q, setQ] = useState('');
  const { value, error } = usePolled(async (client) => ({ ...(await loadSessions(client, pages, q)), q }), {
    version: `${pages} ${q}`,
  });
  const waiting = value?.items.filter(({ status }) => status === 'waiting').length;
  usePage(waiting ? `(${waiting}) Sessions` : 'Sessions');
  const hasNoSessions = value && !value.items.length && !value.q;
  useEffect(() => {
    if (hasNoSessions) location.replace('#/new');
  }, [hasNoSessions]);

  if (!value || hasNoSessions) return <Problem text={error} />;
  return (
    <div class="narrow">
      <h1>Sessions</h1>
      <input
        type="search"
        aria-label="Search sessions"
        placeholder="Search tasks and targets"
        maxLength={MAX_QUERY_CHARACTERS}
        value={q}
        onInput={({ currentTarget }) => {
          setQ(currentTarget.value);
          setPages(1);
        }}
      />
      {!value.items.length && (
        <p class="muted" role="status">
          No session matches.
        </p>
      )}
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
async function loadSessions(client: Client, pages: number, q: string): Promise<SessionPage> {
  const load = async (status?: Status): Promise<SessionPage> => {
    let all = await client.list({ status, q, limit: PAGE_SIZE });
    for (let page = 1; page < pages && all.next; page++) {
      const { items, next } = await client.list({ status, q, limit: PAGE_SIZE, cursor: all.next });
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
            <b class="clip">{session.title}</b>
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
