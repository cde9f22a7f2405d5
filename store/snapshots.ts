import type { Database } from './database/tables.ts';
import type { Draft } from './draft.ts';

/** The diff of `tree` against the baseline. It is stored, so that reading it needs no worker. */
export interface Diff {
  tree: string;
  bytes: Uint8Array;
  /** In a follow-up, the diff that also has the earlier changes which were never applied. */
  withEarlier?: Uint8Array;
  /** The limit that it is over. `bytes` is then empty. */
  overMegabytes?: number;
  /** The limit that only `withEarlier` is over. It is then absent. */
  earlierOverMegabytes?: number;
}

export async function writeDiff({ db, id: session_id, state }: Draft, diff: Diff | undefined): Promise<void> {
  if (!diff) return;
  state.diffTree = diff.tree;
  state.diffOverMegabytes = diff.overMegabytes;
  state.earlierOverMegabytes = diff.earlierOverMegabytes;
  await db
    .insertInto('diffs')
    .values({ session_id, bytes: diff.bytes, with_earlier: diff.withEarlier ?? null })
    .onConflict((conflict) =>
      conflict
        .column('session_id')
        .doUpdateSet((row) => ({ bytes: row.ref('excluded.bytes'), with_earlier: row.ref('excluded.with_earlier') })),
    )
    .execute();
}

export async function readDiff(db: Database, sessionId: string, withEarlier = false): Promise<Buffer> {
  const row = await db.selectFrom('diffs').selectAll().where('session_id', '=', sessionId).executeTakeFirst();
  return Buffer.from((withEarlier ? row?.with_earlier : null) ?? row?.bytes ?? []);
}

export async function rememberedTrees(db: Database, sessionId: string): Promise<string[]> {
  const rows = await db.selectFrom('reported_trees').select('tree').where('session_id', '=', sessionId).execute();
  return rows.map(({ tree }) => tree);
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
