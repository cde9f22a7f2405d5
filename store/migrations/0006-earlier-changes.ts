import type { Kysely } from 'kysely';

/** A follow-up's diff is also stored with the earlier changes that `apply` will write. */
export async function addDiffWithEarlier(db: Kysely<unknown>, isPostgres: boolean): Promise<void> {
  await db.schema
    .alterTable('diffs')
    .addColumn('with_earlier', isPostgres ? 'bytea' : 'blob')
    .execute();
}
