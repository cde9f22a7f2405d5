// The queries of the reconciler and of retention.
import type { Status } from '../protocol/session.ts';
import type { Database } from './tables.ts';

const BATCH = 200;

export async function idsWithStatus(db: Database, statuses: Status[]): Promise<string[]> {
  return idsOf(await db.selectFrom('sessions').select('id').where('status', 'in', statuses).execute());
}

export async function countWithStatus(db: Database, statuses: Status[]): Promise<number> {
  const { count } = await db
    .selectFrom('sessions')
    .select((row) => row.fn.countAll().as('count'))
    .where('status', 'in', statuses)
    .executeTakeFirstOrThrow();
  return Number(count);
}

export async function unsentIds(db: Database): Promise<string[]> {
  return idsOf(await db.selectFrom('sessions').select('id').where('unsent', '=', 1).execute());
}

/** Sessions that ended before this time, and whose checkouts are still there. */
export async function idsWithOldCheckouts(db: Database, endedBefore: number): Promise<string[]> {
  const query = db.selectFrom('sessions').select('id').where('checkouts_removed', '=', 0);
  return idsOf(await query.where('ended_at', '<', endedBefore).limit(BATCH).execute());
}

export async function markCheckoutsRemoved(db: Database, id: string): Promise<void> {
  await db.updateTable('sessions').set({ checkouts_removed: 1 }).where('id', '=', id).execute();
}

export async function idsEndedBefore(db: Database, endedBefore: number): Promise<string[]> {
  const query = db.selectFrom('sessions').select('id').where('checkouts_removed', '=', 1);
  return idsOf(await query.where('ended_at', '<', endedBefore).execute());
}

function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}
