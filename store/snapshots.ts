import type { Draft } from './draft.ts';
import type { Database } from './tables.ts';

/** The diff of `tree` against the baseline. It is stored, so that reading it needs no worker. */
export interface Diff {
  tree: string;
  bytes: Uint8Array;
}

export async function writeDiff({ db, id: session_id, state }: Draft, diff: Diff | undefined): Promise<void> {
  if (!diff) return;
  state.diffTree = diff.tree;
  await db
    .insertInto('diffs')
    .values({ session_id, bytes: diff.bytes })
    .onConflict((conflict) =>
      conflict.column('session_id').doUpdateSet((row) => ({ bytes: row.ref('excluded.bytes') })),
    )
    .execute();
}

export async function readDiff(db: Database, sessionId: string): Promise<Buffer> {
  const row = await db.selectFrom('diffs').select('bytes').where('session_id', '=', sessionId).executeTakeFirst();
  return Buffer.from(row?.bytes ?? []);
}

/** Remembers that the session has had this tree, and tells whether it had it before. */
export async function rememberTree(db: Database, session_id: string, tree: string): Promise<boolean> {
  const added = await db
    .insertInto('reported_trees')
    .values({ session_id, tree })
    .onConflict((conflict) => conflict.doNothing())
    .returning('tree')
    .executeTakeFirst();
  return !added;
}
