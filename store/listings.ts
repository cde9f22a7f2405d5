// What the list of sessions shows and is searched by. It is written once, when a session is created.
import { type Expression, PostgresAdapter, type SqlBool, sql } from 'kysely';
import { withoutCredentials } from '../protocol/api/request.ts';
import type { Session } from '../protocol/api/session.ts';
import type { SessionSpec } from '../protocol/api/spec.ts';
import { titleOf } from '../protocol/text/titles.ts';
import type { Database } from './database/tables.ts';
import type { RedactAll } from './draft.ts';
import { wordsOfDocument, wordsOfQuery } from './words.ts';

const RECENT_SESSIONS = 500;
const RECENT_REPOSITORIES = 20;

export type Heading = Pick<Session, 'task' | 'repo' | 'title' | 'from' | 'github'>;

export interface Listing {
  heading: Heading;
  words: string[];
}

export interface Search {
  q?: string;
  /** This folder or URL, or one below it. */
  repo?: string;
  sinceMs?: number;
}

export async function listingOf({ mode, earlier, ...spec }: SessionSpec, redact: RedactAll): Promise<Listing> {
  const given = { task: spec.task, target: spec.target, repo: withoutCredentials(spec.repo) ?? null };
  const { task, target, repo } = await redact(given);
  const title = titleOf({ mode, task, target, earlier });
  const targetTexts = Object.values(target ?? {}).filter((value) => typeof value !== 'boolean');
  return {
    heading: { task, repo, title, from: earlier?.id, github: spec.github },
    words: wordsOfDocument([title, task, ...targetTexts.flat()].join('\n')),
  };
}

export async function writeListings(
  db: Database,
  listings: (Listing & { seq: number; createdAt: number })[],
): Promise<void> {
  const filters = listings.map(({ seq, createdAt, heading: { repo } }) => ({
    seq,
    created_at: createdAt,
    repo: repo && asPrefix(repo),
  }));
  await db.insertInto('listings').values(filters).execute();
  const documents = listings.map(({ seq, words }) => ({
    rowid: asInteger(seq),
    words: isPostgres(db) ? sql<string>`array_to_tsvector(string_to_array(${words.join(' ')}, ' '))` : words.join(' '),
  }));
  await db.insertInto('search_words').values(documents).execute();
}

export async function eraseListing(db: Database, seq: number): Promise<void> {
  await db.deleteFrom('listings').where('seq', '=', seq).execute();
  await db.deleteFrom('search_words').where('rowid', '=', asInteger(seq)).execute();
}

/** The latest first. Those of failed sessions are left out, since they may be mistyped. */
export async function recentRepositories(db: Database): Promise<string[]> {
  const latest = db
    .selectFrom('listings')
    .innerJoin('sessions', 'sessions.seq', 'listings.seq')
    .select(['id', 'repo'])
    .where('repo', 'is not', null)
    .where('status', '!=', 'failed');
  const rows = await latest.orderBy('listings.seq', 'desc').limit(RECENT_SESSIONS).execute();
  const firsts = rows.filter(({ repo }, at) => rows.findIndex((row) => row.repo === repo) === at);
  // A listing has only the prefix by which it is searched, and a heading has the name as it was given.
  const headings = firsts
    .slice(0, RECENT_REPOSITORIES)
    .map(({ id }) => db.selectFrom('specs').select('heading').where('session_id', '=', id).execute());
  return (await Promise.all(headings)).flat().flatMap(({ heading }) => (JSON.parse(heading) as Heading).repo ?? []);
}

/** The condition on `sessions.seq`. Undefined if the search leaves nothing out. */
export function matching(db: Database, { q, repo, sinceMs }: Search): Expression<SqlBool> | undefined {
  const filters = [
    ...(sinceMs === undefined ? [] : [sql`created_at >= ${sinceMs}`]),
    ...(repo ? [startsWith(asPrefix(withoutCredentials(repo) ?? repo))] : []),
  ];
  const worded = q?.trim() ? withWords(db, wordsOfQuery(q)) : undefined;
  if (!filters.length) return worded && isAmong(db, sql`sessions.seq`, worded);
  const conditions = worded ? [isAmong(db, sql`listings.seq`, worded), ...filters] : filters;
  return isAmong(db, sql`sessions.seq`, sql`select seq from listings where ${sql.join(conditions, sql` and `)}`);
}

/** With `in`, PostgreSQL may guess that a rare match is common, and read every session in place of an index. */
function isAmong(db: Database, seq: Expression<unknown>, query: Expression<unknown>): Expression<SqlBool> {
  return isPostgres(db) ? sql`${seq} = any(array(${query}))` : sql`${seq} in (${query})`;
}

function startsWith(prefix: string): Expression<unknown> {
  return sql`substr(listings.repo, 1, ${asInteger([...prefix].length)}) = ${prefix}`;
}

/** The words hold only letters and digits, so none can be taken for an operator. */
function withWords(db: Database, words: string[]): Expression<unknown> {
  if (!words.length) return sql`select 0`;
  // Nearly every session has a word that begins with any one Latin letter.
  const isWhole = (word: string): boolean => /^[a-z0-9]$/.test(word);
  if (!isPostgres(db)) {
    const query = words.map((word) => `"${word}"${isWhole(word) ? '' : '*'}`).join(' ');
    return sql`select rowid from search_words where search_words match ${query}`;
  }
  const query = words.map((word) => `'${word}'${isWhole(word) ? '' : ':*'}`).join(' & ');
  return sql`select rowid from search_words where words @@ ${query}::tsquery`;
}

/** libsql binds every number as a real one. */
function asInteger(value: number): Expression<number> {
  return sql`cast(${value} as integer)`;
}

function asPrefix(repo: string): string {
  return `${repo.replace(/\/+$/, '').replace(/\.git$/, '')}/`;
}

function isPostgres(db: Database): boolean {
  return db.getExecutor().adapter instanceof PostgresAdapter;
}
