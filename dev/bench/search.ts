// Times the search among 100,000 sessions: `npx tsx dev/bench/search.ts [the URL of an empty PostgreSQL database]`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Insertable, sql } from 'kysely';
import { specOf } from '../../protocol/api/spec.ts';
import { newLedger } from '../../protocol/ledger/ledger.ts';
import { openStore } from '../../store/database/open.ts';
import type { Database, Tables } from '../../store/database/tables.ts';
import { listingOf, type Search, writeListings } from '../../store/listings.ts';
import { newState } from '../../store/state.ts';
import { listViews } from '../../store/views.ts';

const SESSIONS = 100_000;
const SESSIONS_IN_A_WRITE = 500;
const WORDS_IN_A_TASK = 60;
const VOCABULARY = 50_000;
const RUNS = 10;
const SEARCHES: Record<string, Search> = {
  'no search': {},
  'a rare word': { q: 'ticket777' },
  'an absent word': { q: 'absent' },
  'a word of every task': { q: 'fix' },
  'three words of every task': { q: 'fix the bug' },
  'a beginning that every task has': { q: 'tic' },
  'a repository with no session': { repo: '/work/none' },
  'the last ten sessions, by time': { sinceMs: SESSIONS - 10 },
  'a common word in a repository with no session': { q: 'fix', repo: '/work/none' },
};

const unredacted = async <T>(value: T): Promise<T> => value;
const home = mkdtempSync(join(tmpdir(), 'hubo-search-'));
const store = await openStore({ home, databaseUrl: process.argv[2] }, unredacted);
try {
  for (let first = 1; first <= SESSIONS; first += SESSIONS_IN_A_WRITE) {
    const seqs = Array.from({ length: SESSIONS_IN_A_WRITE }, (_, at) => first + at);
    await store.db.transaction().execute((db) => addSessions(db, seqs));
  }
  if (store.isShared) await sql`vacuum analyze`.execute(store.db);
  for (const [name, search] of Object.entries(SEARCHES)) {
    const times: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      const start = performance.now();
      await listViews(store.db, { ...search, limit: 20 });
      times.push(performance.now() - start);
    }
    times.sort((one, other) => one - other);
    console.log(`${name}: median ${times[RUNS / 2]?.toFixed(0)} ms, slowest ${times.at(-1)?.toFixed(0)} ms`);
  }
} finally {
  await store.close();
  rmSync(home, { recursive: true });
}

async function addSessions(db: Database, seqs: number[]): Promise<void> {
  // As in real text, a few words are common and most are rare.
  const word = (): string => `${Math.floor(VOCABULARY ** Math.random()).toString(36)}x`;
  const [sessions, specs, listings] = [[], [], []] as [
    Insertable<Tables['sessions']>[],
    Tables['specs'][],
    Parameters<typeof writeListings>[1],
  ];
  for (const seq of seqs) {
    const task = `Fix the bug of ticket${seq}: ${Array.from({ length: WORDS_IN_A_TASK }, word).join(' ')}`;
    const { spec, terms } = specOf({ repo: `/work/${seq % 50}`, task }, { author: 'default', challenger: 'default' });
    const listing = await listingOf(spec, unredacted);
    const id = seq.toString(16).padStart(12, '0');
    const state = JSON.stringify(newState(newLedger(spec.mode, terms)));
    sessions.push({ id, status: 'agreed', unsent: 0, version: 0, checkouts_removed: 1, request_hash: '', state });
    specs.push({ session_id: id, heading: JSON.stringify(listing.heading), spec: JSON.stringify(spec) });
    listings.push({ ...listing, seq, createdAt: seq });
  }
  await db.insertInto('sessions').values(sessions).execute();
  await db.insertInto('specs').values(specs).execute();
  await writeListings(db, listings);
}
