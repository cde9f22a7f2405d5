// Which workers are alive.
import type { Database } from './tables.ts';

export const WORKER_BEAT_MS = 2000;
const WORKER_SILENCE_MS = 6 * WORKER_BEAT_MS;

export async function markAlive(db: Database, id: string): Promise<void> {
  const seen_at = Date.now();
  await db
    .insertInto('workers')
    .values({ id, seen_at })
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ seen_at }))
    .execute();
}

export async function markGone(db: Database, id: string): Promise<void> {
  await db.deleteFrom('workers').where('id', '=', id).execute();
}

/** Undefined if the worker has stopped of its own accord, or is starting. */
export async function lastBeatOf(db: Database, id: string): Promise<number | undefined> {
  const row = await db.selectFrom('workers').select('seen_at').where('id', '=', id).executeTakeFirst();
  return row?.seen_at;
}

export async function liveWorkers(db: Database): Promise<string[]> {
  const rows = await db
    .selectFrom('workers')
    .select('id')
    .where('seen_at', '>', Date.now() - WORKER_SILENCE_MS)
    .execute();
  return rows.map(({ id }) => id);
}
