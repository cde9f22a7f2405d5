import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { claim } from '../../store/claims.ts';
import { forgetLeftover, leftoversOf, takeOver } from '../../store/cluster/owners.ts';
import { readPacks, writePack } from '../../store/cluster/packs.ts';
import { markWrite } from '../../store/cluster/writes.ts';
import { appendMessages, readMessages } from '../../store/conversations.ts';
import { openStore, type StoreLocation } from '../../store/database/open.ts';
import { TABLES_BY_SESSION } from '../../store/database/tables.ts';
import { entriesAfter, eventsAfter } from '../../store/events.ts';
import { sessionsAhead } from '../../store/queue.ts';
import { readDiff, rememberTree, writeDiff } from '../../store/snapshots.ts';
import { SessionGone, type Store } from '../../store/store.ts';
import { idsEndedBefore, idsWithOldCheckouts, markCheckoutsRemoved, unsentIds } from '../../store/upkeep.ts';
import { listViews, viewOf } from '../../store/views.ts';
import { scratch } from '../support/repo.ts';
import { type Postgres, startPostgres } from '../support/servers.ts';
import { until } from '../support/service.ts';
import { addSession, newSession, note, unredacted } from './sessions.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

describe.each(['SQLite', 'PostgreSQL'])('on %s', (kind) => {
  let location: StoreLocation;
  let store: Store;
  beforeEach(async () => {
    location = { home: scratch(), databaseUrl: kind === 'SQLite' ? undefined : await postgres.createDatabase() };
    store = await openStore(location, unredacted);
  });
  afterEach(() => store.close());

  const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));
  const end = (id) => store.change(id, (draft) => draft.record({ type: 'ended', as: 'failed' }));

  test('any text and any bytes come back as they went in', async () => {
    const text = 'NUL \0, half a pair \ud83d, 😀, \'quotes" and \\u0000\r\n';
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    const id = await addSession(store, {}, text);
    const key = { session_id: id, id: 'author' };
    await store.change(id, async (draft) => {
      note(text)(draft);
      await appendMessages(draft.db, key, 0, [{ role: 'user', text }]);
      await writeDiff(draft, { tree: 'tree', bytes });
    });
    expect((await viewOf(store.db, id)).task).toBe(text);
    expect(await entriesAfter(store.db, id, 0)).toMatchObject([{ text }]);
    expect(await readMessages(store.db, key, 0)).toEqual([{ role: 'user', text }]);
    expect(await readDiff(store.db, id)).toEqual(bytes);
  });

  test('changes that race are all kept, and their events are numbered without a gap', async () => {
    const id = await addSession(store);
    await times(30, (index) => store.change(id, note(`${index}`)));
    expect((await eventsAfter(store.db, id, 0, 100)).map(({ seq }) => seq)).toEqual(
      await times(31, (index) => index + 1),
    );
    expect((await store.state(id)).entryCount).toBe(30);
  });

  test("a ledger's items are written only when they change, and a change that is rolled back loses none", async () => {
    const id = await addSession(store);
    const withClaim = (claim) => (draft) => {
      draft.state.ledger = { ...draft.state.ledger, items: [{ id: 'R1.1', kind: 'raised', status: 'open', claim }] };
    };
    const stored = () => store.db.selectFrom('ledger_items').select('data').executeTakeFirstOrThrow();
    await store.change(id, withClaim('First.'));
    const failing = store.change(id, async (draft) => {
      withClaim('Second.')(draft);
      await draft.write();
      throw new Error('No.');
    });
    await expect(failing).rejects.toThrow('No.');
    expect((await store.state(id)).ledger.items).toMatchObject([{ claim: 'First.' }]);

    await store.db.updateTable('ledger_items').set({ data: 'not written again' }).execute();
    await store.change(id, note('A note.'));
    expect(await stored()).toEqual({ data: 'not written again' });
    await store.change(id, withClaim('Second.'));
    expect(JSON.parse((await stored()).data)).toMatchObject([{ claim: 'Second.' }]);
  });

  test('a change that throws leaves nothing behind', async () => {
    const id = await addSession(store);
    const failing = store.change(id, async (draft) => {
      await rememberTree(draft.db, id, 'tree');
      throw new Error('No.');
    });
    await expect(failing).rejects.toThrow('No.');
    expect([await rememberTree(store.db, id, 'tree'), await rememberTree(store.db, id, 'tree')]).toEqual([false, true]);
  });

  test('of requests that race with one idempotency key, one makes a session', async () => {
    const made = await times(8, () => store.create(newSession({ idempotencyKey: 'key' })));
    expect(made.filter(Boolean)).toHaveLength(1);
    expect(await unsentIds(store.db)).toEqual([(await store.byIdempotencyKey('key')).id]);
  });

  test('of decisions that race, one wins', async () => {
    const id = await addSession(store);
    await store.change(id, (draft) =>
      draft.record({ type: 'paused', cause: { kind: 'key_missing', engine: 'default', variable: 'KEY' } }),
    );
    const escalationId = (await viewOf(store.db, id)).escalation.id;
    const refusals = await times(8, (index) =>
      store.change(id, (draft) => claim(draft, { escalationId, text: `${index}` }, 'user')),
    );
    expect(refusals.flatMap((refusal) => refusal?.code ?? [])).toEqual(Array(7).fill('already_decided'));
  });

  test('the list is paged, newest first, and can be filtered by id prefix', async () => {
    for (const id of ['a9', 'aa', 'af', 'b0']) await addSession(store, { id });
    const first = await listViews(store.db, { limit: 3 });
    const idsOf = async (filter) => (await listViews(store.db, { limit: 3, ...filter })).items.map(({ id }) => id);
    expect(first.items.map(({ id }) => id)).toEqual(['b0', 'af', 'aa']);
    expect(await idsOf({ before: first.next })).toEqual(['a9']);
    expect(await idsOf({ idPrefix: 'a' })).toEqual(['af', 'aa', 'a9']);
  });

  test('the queue holds only running sessions, and one that has waited rejoins at the back', async () => {
    const ids = [await addSession(store), await addSession(store), await addSession(store)];
    const line = () => Promise.all(ids.map((id) => sessionsAhead(store.db, id)));
    expect(await line()).toEqual([0, 1, 2]);
    await store.change(ids[0], (draft) =>
      draft.record({ type: 'paused', cause: { kind: 'key_missing', engine: 'default', variable: 'KEY' } }),
    );
    expect((await line()).slice(1)).toEqual([0, 1]);
    const joined = Date.now();
    await until('the clock to move on', () => Date.now() > joined);
    await store.change(ids[0], (draft) =>
      draft.record({ type: 'decided', decision: { escalationId: 'E1' }, by: 'user' }),
    );
    expect(await line()).toEqual([2, 0, 1]);
  });

  test('packs of any size come back whole and in order', async () => {
    const id = await addSession(store);
    const packs = [randomBytes(17 * 1024 * 1024), randomBytes(32)];
    for (const pack of packs) await store.change(id, (draft) => writePack(draft, pack));
    expect((await readPacks(store.db, id)).map((pack, at) => pack.equals(packs[at]))).toEqual([true, true]);
  });

  test('an erased session leaves no row, except a notice for the worker that it was taken from', async () => {
    const id = await addSession(store);
    await store.change(id, async (draft) => {
      for (const worker of ['old', 'new']) await takeOver(draft, worker);
      await writePack(draft, randomBytes(32));
      await markWrite(draft, 'mark');
    });
    await store.erase(id);
    await expect(store.state(id)).rejects.toThrow(SessionGone);
    for (const table of TABLES_BY_SESSION) expect(await store.db.selectFrom(table).selectAll().execute()).toEqual([]);
    expect(await leftoversOf(store.db, 'old')).toEqual([id]);
    await forgetLeftover(store.db, 'old', id);
    expect(await leftoversOf(store.db, 'old')).toEqual([]);
  });

  test('a worker frees only its own checkouts, and records expire even if their worker is gone', async () => {
    const [mine, theirs] = await times(3, () => addSession(store));
    await store.change(mine, (draft) => takeOver(draft, 'me'));
    await store.change(theirs, (draft) => takeOver(draft, 'gone'));
    await Promise.all([end(mine), end(theirs)]);
    const later = Date.now() + 1000;
    expect(await idsWithOldCheckouts(store.db, 'me', later)).toEqual([mine]);
    await markCheckoutsRemoved(store.db, mine);
    expect(await idsWithOldCheckouts(store.db, 'me', later)).toEqual([]);
    expect((await idsEndedBefore(store.db, later)).sort()).toEqual([mine, theirs].sort());
  });

  test('a database written by a newer version is refused', async () => {
    await sql`insert into kysely_migration values ('9999-later', '2099')`.execute(store.db);
    await expect(openStore(location, unredacted)).rejects.toThrow('Upgrade Hubo');
  });
});
