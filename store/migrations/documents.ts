// Lets a migration rewrite the JSON documents of each session, without holding them all in memory.
import type { ComparisonOperator, Kysely } from 'kysely';

// biome-ignore lint/suspicious/noExplicitAny: a migration reads shapes that the present types no longer describe.
export type Document = Record<string, any>;
export type Rows = Record<string, Document>;

const SESSIONS_IN_A_READ = 200;

interface Documents {
  table: string;
  column: string;
  /** With `session_id`, the columns that identify a row. */
  key: string[];
  where?: [column: string, operator: ComparisonOperator, value: string | number];
}

/** `change` edits the session's state in place, and the state is then stored. */
export async function forEachSession(
  db: Kysely<Rows>,
  change: (id: string, state: Document) => Promise<void>,
): Promise<void> {
  for (let after = 0; ; ) {
    const query = db.selectFrom('sessions').select(['seq', 'id', 'state']).where('seq', '>', after);
    const rows = await query.orderBy('seq').limit(SESSIONS_IN_A_READ).execute();
    if (!rows.length) return;
    for (const { seq, id, state: json } of rows) {
      const state = JSON.parse(json);
      await change(id, state);
      await db
        .updateTable('sessions')
        .set({ state: JSON.stringify(state) })
        .where('seq', '=', seq)
        .execute();
      after = seq;
    }
  }
}

/** `rewrite` gives undefined for a document that stays as it is. */
export async function rewriteRows(
  db: Kysely<Rows>,
  sessionId: string,
  { table, column, key, where }: Documents,
  rewrite: (document: Document) => Document | undefined,
): Promise<void> {
  const query = db
    .selectFrom(table)
    .select(['session_id', ...key, column])
    .where('session_id', '=', sessionId);
  for (const { [column]: json, ...identity } of await (where ? query.where(...where) : query).execute()) {
    const document = rewrite(JSON.parse(json));
    if (!document) continue;
    await db
      .updateTable(table)
      .set({ [column]: JSON.stringify(document) })
      .where((row) => row.and(identity))
      .execute();
  }
}
