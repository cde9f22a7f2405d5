import { hashOf } from './claims.ts';
import type { Draft } from './draft.ts';

/** Takes a note's idempotency key, unless an earlier note has it: the `same` one, or an `other`. */
export async function takeNoteKey({ db, id }: Draft, key: string, text: string): Promise<'taken' | 'same' | 'other'> {
  const row = { session_id: id, key };
  const query = db.selectFrom('note_keys').select('body_hash');
  const earlier = await query.where((where) => where.and(row)).executeTakeFirst();
  if (earlier) return earlier.body_hash === hashOf(text) ? 'same' : 'other';
  await db
    .insertInto('note_keys')
    .values({ ...row, body_hash: hashOf(text) })
    .execute();
  return 'taken';
}
