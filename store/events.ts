import type { Escalation, ExchangeEntry } from '../protocol/api/session.ts';
import type { Database } from './tables.ts';

export interface StoredEvent {
  seq: number;
  type: string;
  /** JSON. */
  data: string;
}

export function eventsAfter(db: Database, sessionId: string, seq: number, limit: number): Promise<StoredEvent[]> {
  return db
    .selectFrom('events')
    .select(['seq', 'type', 'data'])
    .where('session_id', '=', sessionId)
    .where('seq', '>', seq)
    .orderBy('seq')
    .limit(limit)
    .execute();
}

/** The exchange after its first `count` entries. */
export async function entriesAfter(db: Database, sessionId: string, count: number): Promise<ExchangeEntry[]> {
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
export function guidanceOf(db: Database, sessionId: string): Promise<ExchangeEntry[]> {
  return dataOf(db, sessionId, ['decision', 'note']);
}

export function escalationsOf(db: Database, sessionId: string): Promise<Escalation[]> {
  return dataOf(db, sessionId, ['escalation']);
}

async function dataOf<T>(db: Database, sessionId: string, types: string[]): Promise<T[]> {
  const rows = await db
    .selectFrom('events')
    .select(['seq', 'data'])
    .where('session_id', '=', sessionId)
    .where('type', 'in', types)
    .execute();
  // Sorted here, because SQLite would rather walk all of a session's events in order than sort these few.
  return rows.sort((one, other) => one.seq - other.seq).map(({ data }) => JSON.parse(data));
}
