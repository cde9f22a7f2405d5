// `hubo list`.

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Session, Status } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import type { Client, ListQuery } from '../../client.ts';
import { CommandError } from '../exit.ts';
import { connect } from '../service/connect.ts';
import { dollars, duration, oneLine, paint, printJson, STATUS_STYLES } from '../terminal/style.ts';

interface ListFlags {
  status?: Status;
  repo?: string;
  since?: string;
  limit: number;
  json?: boolean;
}

const PAGE_ITEMS = 200;
const MIN_TITLE_COLUMNS = 30;
const MAX_CELL_COLUMNS = 32;
const MAX_REPO_COLUMNS = 16;
const GAP = '  ';
const HOUR_MS = 3_600_000;
const PERIODS_MS: Record<string, number> = { h: HOUR_MS, d: 24 * HOUR_MS, w: 7 * 24 * HOUR_MS };

const COLUMNS = {
  ID: (session: Session) => session.id,
  STATUS: (session: Session) => session.status,
  DETAIL: detailOf,
  REPO: (session: Session) => oneLine(session.repo?.split(/[/:]/).findLast(Boolean) ?? ''),
  ROUND: (session: Session) => `${session.round}`,
  COST: (session: Session) => dollars(session.usage.usd),
  AGE: (session: Session) => duration(Date.now() - Date.parse(session.createdAt)).replace(/ .*/, ''),
};
const DROPPED_WHEN_NARROW = ['ROUND', 'COST', 'AGE', 'REPO', 'DETAIL'];

export async function list(words: string[], flags: ListFlags): Promise<void> {
  const query: ListQuery = {
    status: flags.status,
    q: words.join(' ') || undefined,
    repo: flags.repo === undefined ? undefined : repositoryOf(flags.repo),
    since: flags.since === undefined ? undefined : startOf(flags.since).toISOString(),
  };
  const { sessions, count, usd, hasMore } = await newest(await connect(), query, flags.limit);
  const isFiltered = Object.values(query).some((value) => value !== undefined);
  if (flags.json) printJson(sessions);
  else if (!sessions.length) console.error(isFiltered ? 'No session matches.' : 'No sessions yet.');
  else process.stdout.write(`${(process.stdout.isTTY ? await table(sessions) : sessions.map(record)).join('\n')}\n`);
  if (hasMore) console.error(`These are the newest ${sessions.length}. --limit shows more.`);
  if (query.since && count) console.error(`${count} ${count === 1 ? 'session' : 'sessions'}, ${dollars(usd)} in all.`);
}

/** The total of a period also covers the sessions past the limit. */
async function newest(
  client: Client,
  query: ListQuery,
  limit: number,
): Promise<{ sessions: Session[]; count: number; usd: number; hasMore: boolean }> {
  const wanted = query.since ? Infinity : limit;
  const found = { sessions: [] as Session[], count: 0, usd: 0 };
  let cursor: string | undefined;
  do {
    const { items, next } = await client.list({ ...query, cursor, limit: Math.min(wanted - found.count, PAGE_ITEMS) });
    found.sessions.push(...items.slice(0, limit - found.sessions.length));
    found.count += items.length;
    for (const { usage } of items) found.usd += usage.usd;
    cursor = next ?? undefined;
  } while (cursor && found.count < wanted);
  return { ...found, hasMore: cursor !== undefined || found.count > limit };
}

/** A folder names the whole repository that it is in. */
function repositoryOf(given: string): string {
  if (/^[^/]*:/.test(given) && !existsSync(given)) return given;
  const git = spawnSync('git', ['-C', given, 'rev-parse', '--show-cdup'], { encoding: 'utf8' });
  return resolve(given, git.status === 0 ? git.stdout.trim() : '');
}

/** A date with no zone is in the user's own. */
function startOf(period: string): Date {
  const [, count, unit = ''] = /^(\d{1,4})([hdw])$/.exec(period) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (PERIODS_MS[unit] ?? 0));
  if (period === 'today') return new Date(new Date().setHours(0, 0, 0, 0));
  const date = new Date(/^\d{4}-\d\d-\d\d(T.+)?$/.test(period) ? period.replace(/^[^T]+$/, '$&T00:00') : Number.NaN);
  if (!Number.isNaN(date.getTime())) return date;
  throw new CommandError('--since takes today, a length of time such as 12h, 7d or 4w, or a date such as 2027-01-31.');
}

/** Why it waits or failed, or how far an agreement can be trusted. */
function detailOf({ mode, status, round, escalation, failure, result, findings, checks }: Session): string {
  if (escalation) return escalation.kind === 'blocked' ? `blocked: ${oneLine(escalation.question)}` : escalation.kind;
  if (failure) return failure.code;
  const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
  const facts = result?.applied ? ['applied'] : [];
  if (status !== 'agreed' || !result) return facts.join();
  const last = checks.filter((check) => check.round === round);
  const first = !MODES[mode].delivers
    ? counted(findings.filter((finding) => finding.status === 'open').length, 'finding')
    : testedness(last);
  if (result.limitations.length) facts.push(counted(result.limitations.length, 'limitation'));
  return [first, ...facts].join(', ');
}

/** A check that passed may have been a linter, or a run of no test. */
function testedness(checks: Session['checks']): string {
  const passed = checks.filter((check) => check.passed);
  if (passed.some(({ tests }) => tests?.passed)) return 'tested';
  return passed.some(({ tests }) => !tests) ? 'checked' : 'untested';
}

/** A tab-separated line, for `cut` and `awk`. New columns go at the end, so that scripts keep working. */
function record(session: Session): string {
  const { id, status, mode, round, usage, createdAt, task, title, repo } = session;
  const texts = [task, title, repo ?? '', detailOf(session)].map(oneLine);
  return [id, status, mode, round, usage.usd.toFixed(4), createdAt, ...texts].join('\t');
}

async function table(sessions: Session[]): Promise<string[]> {
  const { stdout } = process;
  const { columnsOf, truncate } = await import('../terminal/layout.ts');
  const { default: widthOf } = await import('string-width');
  let columns = Object.entries(COLUMNS).map(([title, cellOf]) => {
    const cells = sessions.map((session) =>
      truncate(cellOf(session), title === 'REPO' ? MAX_REPO_COLUMNS : MAX_CELL_COLUMNS),
    );
    return { title, cells, width: cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), title.length) };
  });
  const titleWidth = (): number => columns.reduce((left, { width }) => left - width - GAP.length, columnsOf(stdout));
  for (const dropped of DROPPED_WHEN_NARROW) {
    if (titleWidth() < MIN_TITLE_COLUMNS) columns = columns.filter(({ title }) => title !== dropped);
  }

  const header = [...columns.map(({ title, width }) => title.padEnd(width)), 'TITLE'].join(GAP);
  const rows = sessions.map((session, at) => {
    const row = columns.map(({ title, cells, width }) => {
      const text = cells[at] ?? '';
      const cell = text + ' '.repeat(width - widthOf(text));
      return title === 'STATUS' ? paint(stdout, STATUS_STYLES[session.status], cell) : cell;
    });
    return [...row, truncate(oneLine(session.title), titleWidth())].join(GAP);
  });
  return [paint(stdout, 'dim', header), ...rows];
}
