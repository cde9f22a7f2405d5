import type { Kysely } from 'kysely';

export async function createAttachments(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable('attachments')
    .addColumn('session_id', 'text')
    .addColumn('ordinal', 'integer')
    .addColumn('kind', 'text')
    .addColumn('data', 'text')
    .addPrimaryKeyConstraint('attachments_key', ['session_id', 'ordinal'])
    .execute();
}
