import type { StoredEvent } from '../protocol/api/session.ts';
import type { StoredEntry } from '../protocol/ledger/exchange/exchange.ts';
import type { StoredEscalation } from '../protocol/ledger/waiting/escalations.ts';
import type { Database } from './database/tables.ts';

export async function eventsAfter(
  db: Database,
  sessionId: string,
  seq: number,
  limit: number,
): Promise<(StoredEvent & { seq: number })[]> {
  const rows = await db
    .selectFrom('events')
    .select(['seq', 'type', 'data'])
    .where('session_id', '=', sessionId)
    .where('seq', '>', seq)
    .orderBy('seq')
    .limit(limit)
    .execute();
  return rows.map((row) => ({ ...row, data: JSON.parse(row.data) }));
}

/** The exchange after its first `count` entries. */
export async function entriesAfter(db: Database, sessionId: string, count: number): Promise<StoredEntry[]> {
  const rows = await db
    .selectFrom('events')
    .select('data')
    .where('session_id', '=', sessionId)
    .where('entry', '>', count)
    .orderBy('entry')
    .execute();
  return rows.map(({ data }) => JSON.parse(data));
}

/** Every decision and note, in order. */
export function guidanceOf(db: Database, sessionId: string): Promise<StoredEntry[]> {
  return dataOf(db, sessionId, ['decision', 'note']);
}

export function escalationsOf(db: Database, sessionId: string): Promise<StoredEscalation[]> {
  return dataOf(db, sessionId, ['escalation']);
}

async function dataOf<T>(db: Database, sessionId: string, types: StoredEvent['type'][]): Promise<T[]> {
  const rows = await db
    .selectFrom('events')
    .select(['seq', 'data'])
    .where('session_id', '=', sessionId)
    .where('type', 'in', types)
    .execute();
  // Sorted here, because SQLite would rather walk all of a session's events in order than sort these few.
  return rows.sort((one, other) => one.seq - other.seq).map(({ data }) => JSON.parse(data));
}
