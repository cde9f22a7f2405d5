// Which workers are alive.
import type { Database } from '../database/tables.ts';

export const WORKER_BEAT_MS = 2000;
const WORKER_SILENCE_MS = 6 * WORKER_BEAT_MS;

export async function markAlive(db: Database, id: string, finishing: string[] | null): Promise<void> {
  const beat = { seen_at: Date.now(), finishing: finishing && JSON.stringify(finishing) };
  await db
    .insertInto('workers')
    .values({ id, ...beat })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(beat))
    .execute();
}

export async function markGone(db: Database, id: string): Promise<void> {
  await db.deleteFrom('workers').where('id', '=', id).execute();
}

/** Undefined if the worker has let this session go: it is stopping and done with it, has stopped, or is starting. */
export async function lastBeatOf(db: Database, id: string, sessionId: string): Promise<number | undefined> {
  const row = await db.selectFrom('workers').selectAll().where('id', '=', id).executeTakeFirst();
  return row?.finishing && !JSON.parse(row.finishing).includes(sessionId) ? undefined : row?.seen_at;
}

export async function liveWorkers(db: Database): Promise<string[]> {
  const rows = await db
    .selectFrom('workers')
    .select('id')
    .where('finishing', 'is', null)
    .where('seen_at', '>', Date.now() - WORKER_SILENCE_MS)
    .execute();
  return rows.map(({ id }) => id);
}
