import type { Database } from './tables.ts';

export async function writeDiff(db: Database, session_id: string, bytes: Uint8Array): Promise<void> {
  await db
    .insertInto('diffs')
    .values({ session_id, bytes })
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
