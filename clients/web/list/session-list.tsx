import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { SessionPage, Status } from '../../../protocol/api/session.ts';
import type { Client, ListQuery } from '../../client.ts';
import { usePolled } from '../live.ts';
import { Problem } from '../parts/action.tsx';
import { usePage } from '../route.ts';
import { type Filter, Filters, filterOf, isFiltered, listHref } from './filters.tsx';
import { Group } from './rows.tsx';

const PAGE_SIZE = 30;
const GROUPS: [string, Status[]][] = [
  ['Needs you', ['waiting']],
  ['At work', ['running']],
  ['Ended', ['agreed', 'cancelled', 'failed']],
];

/** Where the user left the list, kept in that entry of the tab's history. */
interface Place {
  top: number;
  href: string | null;
}

/** So that Back shows the rows at once. */
let lastShown: (SessionPage & { filter: Filter }) | undefined;

export function SessionList({ query }: { query: URLSearchParams }): JSX.Element {
  const [filter, setFilter] = useState(() => filterOf(query));
  useLayoutEffect(() => setFilter(filterOf(query)), [query]);
  const href = listHref(filter);
  const polled = usePolled(async (client) => ({ ...(await loadSessions(client, filter)), filter }), { version: href });
  const value = polled.value ?? (lastShown && listHref(lastShown.filter) === href ? lastShown : undefined);
  lastShown = value;

  const waiting = value?.items.filter(({ status }) => status === 'waiting').length;
  usePage(waiting ? `(${waiting}) Sessions` : 'Sessions');
  const rememberPlace = usePlace(value !== undefined);
  const hasNoSessions = polled.value && !polled.value.items.length && !isFiltered(polled.value.filter);
  useEffect(() => {
    if (hasNoSessions) location.replace('#/new');
  }, [hasNoSessions]);

  const change = (part: Partial<Filter>): void => {
    const next = { ...filter, pages: 1, ...part };
    history.replaceState(null, '', listHref(next));
    setFilter(next);
  };

  if (!value || hasNoSessions) return <Problem error={polled.error} />;
  return (
    <div class="narrow" onClickCapture={rememberPlace}>
      <h1>Sessions</h1>
      <Filters filter={filter} onChange={change} />
      {!value.items.length && (
        <p class="empty" role="status">
          No session matches.
        </p>
      )}
      {GROUPS.map(([title, statuses]) => {
        const sessions = value.items.filter(({ status }) => statuses.includes(status));
        return sessions.length ? <Group key={title} title={title} sessions={sessions} /> : null;
      })}
      {value.next && (
        <button type="button" class="more" onClick={() => change({ pages: filter.pages + 1 })}>
          Show older sessions
        </button>
      )}
    </div>
  );
}

/** Goes back to the remembered place once the rows are there. Gives the handler that remembers it. */
function usePlace(hasRows: boolean): (event: MouseEvent) => void {
  useLayoutEffect(() => {
    const place: Place | null = history.state;
    if (!hasRows || !place) return;
    const rows = [...document.querySelectorAll<HTMLElement>('a.row')];
    rows.find((row) => row.getAttribute('href') === place.href)?.focus({ preventScroll: true });
    scrollTo(0, place.top);
  }, [hasRows]);
  return ({ target }) => {
    const row = (target as Element).closest('a.row');
    if (row) history.replaceState({ top: scrollY, href: row.getAttribute('href') } satisfies Place, '');
  };
}

/** Live sessions are asked for by status, since one that waits may be older than any page of the newest. */
async function loadSessions(client: Client, { q, repo, status, pages }: Filter): Promise<SessionPage> {
  const load = async (wanted?: Status): Promise<SessionPage> => {
    const query: ListQuery = { status: wanted, q, repo, limit: PAGE_SIZE };
    let all = await client.list(query);
    for (let page = 1; page < pages && all.next; page++) {
      const { items, next } = await client.list({ ...query, cursor: all.next });
      all = { items: [...all.items, ...items], next };
    }
    return all;
  };
  const newest = await load(status);
  if (status || !newest.next) return newest;
  const lists = [newest, ...(await Promise.all([load('waiting'), load('running')]))];
  const byId = new Map(lists.flatMap(({ items }) => items.map((session) => [session.id, session])));
  return { items: [...byId.values()], next: newest.next };
}
