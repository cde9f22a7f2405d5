// The queries of the reconciler and of retention.
import type { SelectQueryBuilder } from 'kysely';
import type { Status } from '../protocol/api/session.ts';
import type { Database, Tables } from './database/tables.ts';

const BATCH = 200;

export async function idsWithStatus(db: Database, statuses: Status[]): Promise<string[]> {
  return idsOf(await db.selectFrom('sessions').select('id').where('status', 'in', statuses).execute());
}

export async function idsRunningOn(db: Database, worker: string | null): Promise<string[]> {
  return idsOf(await sessionsOn(db, worker).where('status', '=', 'running').execute());
}

/** The version of each session on this worker that has not ended. It rises with every change. */
export async function unendedVersionsOn(
  db: Database,
  worker: string | null,
): Promise<{ id: string; version: number }[]> {
  return sessionsOn(db, worker).select('version').where('status', 'in', ['running', 'waiting']).execute();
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

/** Sessions that ended before this time, and whose checkouts are still on this worker. */
export async function idsWithOldCheckouts(db: Database, worker: string | null, endedBefore: number): Promise<string[]> {
  const query = sessionsOn(db, worker).where('checkouts_removed', '=', 0);
  return idsOf(await query.where('ended_at', '<', endedBefore).limit(BATCH).execute());
}

export async function markCheckoutsRemoved(db: Database, id: string): Promise<void> {
  await db.updateTable('sessions').set({ checkouts_removed: 1 }).where('id', '=', id).execute();
  await db.deleteFrom('writes').where('session_id', '=', id).execute();
}

export async function idsEndedBefore(db: Database, endedBefore: number): Promise<string[]> {
  // Both, since a worker that is gone removes no checkouts. Naming them lets the index be used.
  const query = db.selectFrom('sessions').select('id').where('checkouts_removed', 'in', [0, 1]);
  return idsOf(await query.where('ended_at', '<', endedBefore).execute());
}

/** On a single machine no session has an owner, and the worker is null. */
function sessionsOn(db: Database, worker: string | null): SelectQueryBuilder<Tables, 'sessions', { id: string }> {
  return db
    .selectFrom('sessions')
    .select('id')
    .where('worker', worker ? '=' : 'is', worker);
}

function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}
