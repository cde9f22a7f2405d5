// What the list shows. It is all in the address, so that Back, a reload and a bookmark show the same.
import type { JSX } from 'preact';
import type { Status } from '../../../protocol/api/session.ts';
import { firstLine } from '../format.ts';
import { useLoaded } from '../live.ts';

const MAX_QUERY_CHARACTERS = 500;
const STATUSES: Record<Status, string> = {
  waiting: 'Needs you',
  running: 'At work',
  agreed: 'Agreed',
  cancelled: 'Cancelled',
  failed: 'Failed',
};

export interface Filter {
  q: string;
  repo: string;
  status?: Status;
  pages: number;
}

export function filterOf(query: URLSearchParams): Filter {
  return {
    q: query.get('q') ?? '',
    repo: query.get('repo') ?? '',
    status: (Object.keys(STATUSES) as Status[]).find((status) => status === query.get('status')),
    pages: Number(query.get('pages')) || 1,
  };
}

export function listHref({ q, repo, status, pages }: Filter): string {
  const parts = Object.entries({ q, repo, status: status ?? '', pages: pages > 1 ? `${pages}` : '' });
  const query = `${new URLSearchParams(parts.filter(([, value]) => value))}`;
  return query ? `#/?${query}` : '#/';
}

export function isFiltered({ q, repo, status }: Filter): boolean {
  return Boolean(q || repo || status);
}

export function Filters({
  filter,
  onChange,
}: {
  filter: Filter;
  onChange: (part: Partial<Filter>) => void;
}): JSX.Element {
  const { value: recent = [] } = useLoaded((client) => client.recentRepositories());
  return (
    <search class="filters">
      <input
        type="search"
        aria-label="Search sessions"
        aria-keyshortcuts="/"
        placeholder="Search tasks and targets"
        maxLength={MAX_QUERY_CHARACTERS}
        value={filter.q}
        onInput={({ currentTarget }) => onChange({ q: currentTarget.value })}
      />
      <select
        aria-label="Status"
        value={filter.status ?? ''}
        onChange={({ currentTarget }) => onChange({ status: (currentTarget.value as Status) || undefined })}
      >
        {Object.entries({ '': 'Any status', ...STATUSES }).map(([status, label]) => (
          <option key={status} value={status}>
            {label}
          </option>
        ))}
      </select>
      <select
        aria-label="In repository"
        value={filter.repo}
        onChange={({ currentTarget }) => onChange({ repo: currentTarget.value })}
      >
        {[...new Set(['', ...recent, filter.repo])].map((repo) => (
          <option key={repo} value={repo}>
            {firstLine(repo) || 'Any repository'}
          </option>
        ))}
      </select>
    </search>
  );
}
