// The git packs from which another worker rebuilds a session's snapshots. Only a cluster keeps them.

import type { Database } from '../database/tables.ts';
import type { Draft } from '../draft.ts';

/** The driver reads a value as one hexadecimal string, and a string has a limit. */
const PART_BYTES = 16 * 1024 * 1024;

export async function writePack({ db, id: session_id, state }: Draft, pack: Uint8Array | undefined): Promise<void> {
  if (!pack) return;
  const seq = state.packCount++;
  for (let start = 0; start < pack.length; start += PART_BYTES) {
    const part = { session_id, seq, part: start / PART_BYTES, bytes: pack.subarray(start, start + PART_BYTES) };
    await db.insertInto('packs').values(part).execute();
  }
}

export async function readPacks(db: Database, sessionId: string): Promise<Buffer[]> {
  const query = db.selectFrom('packs').select(['seq', 'bytes']).where('session_id', '=', sessionId);
  const packs = new Map<number, Uint8Array[]>();
  for (const { seq, bytes } of await query.orderBy('seq').orderBy('part').execute()) {
    packs.set(seq, [...(packs.get(seq) ?? []), new Uint8Array(bytes)]);
  }
  return [...packs.values()].map((parts) => Buffer.concat(parts));
}
