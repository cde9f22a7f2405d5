// Gives every session a title, indexes it for the search, and adds the table of the notes' idempotency keys.
import { sql } from 'kysely';
import type { Database } from '../database/tables.ts';
import type { RedactAll } from '../draft.ts';
import { listingOf, writeListings } from '../listings.ts';

const SESSIONS_IN_A_READ = 200;

export async function addTitlesAndSearch(db: Database, isPostgres: boolean, redact: RedactAll): Promise<void> {
  const search = isPostgres
    ? [
        sql`create table search_words (rowid integer primary key, words tsvector)`,
        sql`create index search_words_by_word on search_words using gin (words)`,
        // A join with `sessions` cannot use an index of another collation, so every list read all the specs.
        sql`alter table specs alter column session_id type text collate "C"`,
      ]
    : [
        // Hubo splits the words itself, and the `ascii` tokenizer leaves them as they are.
        sql`create virtual table search_words using fts5(words, tokenize = 'ascii', detail = none, columnsize = 0)`,
        // Otherwise the words of a deleted session would stay in the index.
        sql`insert into search_words (search_words, rank) values ('secure-delete', 1)`,
      ];
  const steps = [
    sql`create table listings (seq integer primary key, created_at double precision, repo text)`,
    sql`create table note_keys (session_id text, key text, body_hash text, primary key (session_id, key))`,
    ...search,
  ];
  for (const step of steps) await step.execute(db);

  const sessions = db.selectFrom('sessions').innerJoin('specs', 'session_id', 'id');
  const page = sessions.select(['seq', 'id', 'state', 'spec', 'heading']).orderBy('seq').limit(SESSIONS_IN_A_READ);
  for (let after = 0; ; ) {
    const rows = await page.where('seq', '>', after).execute();
    if (!rows.length) return;
    const listings = [];
    for (const { seq, id, state, spec, heading } of rows) {
      // The heading has the task as it was redacted then, perhaps of a key that the service no longer has.
      const listing = await listingOf({ ...JSON.parse(spec), task: JSON.parse(heading).task }, redact);
      await db
        .updateTable('specs')
        .set({ heading: JSON.stringify(listing.heading) })
        .where('session_id', '=', id)
        .execute();
      listings.push({ ...listing, seq, createdAt: JSON.parse(state).createdAt });
      after = seq;
    }
    await writeListings(db, listings);
  }
}
