import type { Kysely } from 'kysely';

export async function createCodeTables(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable('excerpts')
    .addColumn('session_id', 'text')
    .addColumn('finding_id', 'text')
    .addColumn('data', 'text')
    .addPrimaryKeyConstraint('excerpts_key', ['session_id', 'finding_id'])
    .execute();
  await db.schema
    .createTable('reviewed_files')
    .addColumn('session_id', 'text', (column) => column.primaryKey())
    .addColumn('data', 'text')
    .execute();
}
