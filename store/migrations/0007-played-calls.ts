import type { Kysely } from 'kysely';

export async function createPlayedCalls(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable('played_calls')
    .addColumn('session_id', 'text')
    .addColumn('side', 'text')
    .addColumn('step', 'integer')
    .addColumn('calls', 'text')
    .addPrimaryKeyConstraint('played_calls_key', ['session_id', 'side', 'step'])
    .execute();
}
