// Running sessions stand in one line, in the order in which they were created or last stopped waiting. Those at its
// front may work. So there is no slot to take or give back, and none that a crash could lose.
import { sql } from 'kysely';
import type { Database } from './database/tables.ts';

export async function sessionsAhead(db: Database, id: string): Promise<number> {
  const { count } = await db
    .selectFrom('sessions')
    .select((row) => row.fn.countAll().as('count'))
    // Without this bound SQLite would walk the nulls of all that have ended.
    .where('running_since', '>', 0)
    .where(sql<boolean>`(running_since, seq) < (select running_since, seq from sessions where id = ${id})`)
    .executeTakeFirstOrThrow();
  return Number(count);
}
