// The code that findings are about. It is stored, as the diff is, so that reading it needs no worker.
import type { Code, Excerpt, ReviewedFiles } from '../protocol/api/code.ts';
import type { Database } from './database/tables.ts';
import type { Draft } from './draft.ts';

/** Without an excerpt, it forgets that of the finding's earlier location. */
export async function writeExcerpt({ db, id: session_id }: Draft, id: string, excerpt?: Excerpt): Promise<void> {
  const data = JSON.stringify(excerpt ?? null);
  await db
    .insertInto('excerpts')
    .values({ session_id, finding_id: id, data })
    .onConflict((conflict) => conflict.columns(['session_id', 'finding_id']).doUpdateSet({ data }))
    .execute();
}

export async function writeReviewedFiles({ db, id: session_id }: Draft, files?: ReviewedFiles): Promise<void> {
  if (!files) return;
  await db
    .insertInto('reviewed_files')
    .values({ session_id, data: JSON.stringify(files) })
    .execute();
}

export async function readCode(db: Database, sessionId: string): Promise<Omit<Code, 'text'>> {
  const [rows, files] = await Promise.all([
    db.selectFrom('excerpts').select(['finding_id', 'data']).where('session_id', '=', sessionId).execute(),
    db.selectFrom('reviewed_files').select('data').where('session_id', '=', sessionId).executeTakeFirst(),
  ]);
  const excerpts = rows.map(({ finding_id, data }) => [finding_id, JSON.parse(data)]).filter(([, excerpt]) => excerpt);
  return { excerpts: Object.fromEntries(excerpts), paths: files && JSON.parse(files.data) };
}
