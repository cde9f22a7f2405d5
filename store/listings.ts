// What the list of sessions shows and is searched by. It is written once, when a session is created.
import { type Expression, PostgresAdapter, type SqlBool, sql } from 'kysely';
import { withoutCredentials } from '../protocol/api/request.ts';
import type { Session } from '../protocol/api/session.ts';
import type { SessionSpec } from '../protocol/api/spec.ts';
import { titleOf } from '../protocol/text/titles.ts';
import type { RedactAll } from './draft.ts';
import type { Database } from './tables.ts';
import { wordsOfDocument, wordsOfQuery } from './words.ts';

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

export async function writeListing(db: Database, seq: number, createdAt: number, listing: Listing): Promise<void> {
  const { heading, words } = listing;
  const repo = heading.repo === null ? null : asPrefix(heading.repo);
  await db.insertInto('listings').values({ seq, created_at: createdAt, repo }).execute();
  const text = words.join(' ');
  const value = isPostgres(db) ? sql<string>`array_to_tsvector(string_to_array(${text}, ' '))` : text;
  // libsql binds every number as a real one, which a full-text table refuses as a row's id.
  await db
    .insertInto('search_words')
    .values({ rowid: sql`cast(${seq} as integer)`, words: value })
    .execute();
}

export async function eraseListing(db: Database, seq: number): Promise<void> {
  await db.deleteFrom('listings').where('seq', '=', seq).execute();
  await db.deleteFrom('search_words').where('rowid', '=', sql<number>`cast(${seq} as integer)`).execute();
}

/** The condition on `sessions.seq`. Undefined if the search leaves nothing out. */
export function matching(db: Database, { q, repo, sinceMs }: Search): Expression<SqlBool> | undefined {
  const filters = [
    ...(sinceMs === undefined ? [] : [sql`created_at >= ${sinceMs}`]),
    ...(repo ? [startsWith(asPrefix(withoutCredentials(repo) ?? repo))] : []),
  ];
  const isListed = filters.length
    ? [sql`exists (select 1 from listings where listings.seq = sessions.seq and ${sql.join(filters, sql` and `)})`]
    : [];
  const conditions = [...(q?.trim() ? [hasWords(db, wordsOfQuery(q))] : []), ...isListed];
  return conditions.length ? sql<SqlBool>`${sql.join(conditions, sql` and `)}` : undefined;
}

function startsWith(prefix: string): Expression<unknown> {
  return sql`substr(listings.repo, 1, cast(${[...prefix].length} as integer)) = ${prefix}`;
}

/** The words hold only letters and digits, so none can be taken for an operator. */
function hasWords(db: Database, words: string[]): Expression<unknown> {
  if (!words.length) return sql`1 = 0`;
  // Nearly every session has a word that begins with any one Latin letter.
  const isWhole = (word: string): boolean => /^[a-z0-9]$/.test(word);
  if (!isPostgres(db)) {
    const query = words.map((word) => `"${word}"${isWhole(word) ? '' : '*'}`).join(' ');
    return sql`sessions.seq in (select rowid from search_words where search_words match ${query})`;
  }
  const query = words.map((word) => `'${word}'${isWhole(word) ? '' : ':*'}`).join(' & ');
  // With `in`, the planner may guess that a rare word is common, and read every session in place of the index.
  return sql`sessions.seq = any(array(select rowid from search_words where words @@ ${query}::tsquery))`;
}

function asPrefix(repo: string): string {
  return `${repo.replace(/\/+$/, '').replace(/\.git$/, '')}/`;
}

function isPostgres(db: Database): boolean {
  return db.getExecutor().adapter instanceof PostgresAdapter;
}
