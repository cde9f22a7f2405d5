// Moves each ledger's items out of the session's state, into a row of their own.
import type { Kysely } from 'kysely';
import { hashOfItems } from '../state-rows.ts';
import { forEachSession, type Rows } from './documents.ts';

export async function moveLedgerItems(db: Kysely<Rows>): Promise<void> {
  await db.schema
    .createTable('ledger_items')
    .addColumn('session_id', 'text', (column) => column.primaryKey())
    .addColumn('data', 'text')
    .execute();
  await forEachSession(db, async (id, state) => {
    const data = JSON.stringify(state.ledger.items);
    await db.insertInto('ledger_items').values({ session_id: id, data }).execute();
    state.ledger.items = [];
    state.itemsHash = hashOfItems(data);
  });
}
