// In a cluster, each session belongs to the worker that has its files.

import type { Database } from '../database/tables.ts';
import type { Draft } from '../draft.ts';

/** Gives the session to this worker. The former owner can write no more, and is told to drop its files. */
export async function takeOver({ db, id: session_id, state }: Draft, worker: string): Promise<void> {
  if (state.owner) await db.insertInto('leftovers').values({ worker: state.owner.worker, session_id }).execute();
  state.owner = { worker, epoch: (state.owner?.epoch ?? 0) + 1 };
}

/** The sessions that were taken from this worker, whose files it may still have. */
export async function leftoversOf(db: Database, worker: string): Promise<string[]> {
  const rows = await db.selectFrom('leftovers').select('session_id').where('worker', '=', worker).execute();
  return rows.map(({ session_id }) => session_id);
}

export async function forgetLeftover(db: Database, worker: string, session_id: string): Promise<void> {
  await db
    .deleteFrom('leftovers')
    .where((where) => where.and({ worker, session_id }))
    .execute();
}
