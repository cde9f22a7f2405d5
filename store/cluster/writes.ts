// A commit whose answer was lost may have happened. Its mark, written in the same transaction, tells the retry.
import type { Draft } from '../draft.ts';

/** False if a transaction with this mark has been committed before. */
export async function markWrite({ db, id: session_id }: Draft, id: string): Promise<boolean> {
  const added = await db
    .insertInto('writes')
    .values({ session_id, id })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst();
  return added !== undefined;
}
