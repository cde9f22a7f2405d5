import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { specOf } from '../../protocol/api/spec.ts';
import { openStore } from '../../store/database/open.ts';
import type { Store } from '../../store/store.ts';
import { listViews } from '../../store/views.ts';
import { scratch } from '../support/repo.ts';
import { type Postgres, startPostgres } from '../support/servers.ts';
import { newSession } from './sessions.ts';

const redact = async (value) => JSON.parse(JSON.stringify(value).replaceAll('hunter2', '[REDACTED: key]'));

const REQUESTS = {
  long: { task: `${'Some words. '.repeat(5000)}\nFix the Timezones in parseDate.`, repo: '/work/shop' },
  accents: { task: 'Größe der Straße ändern, ΟΔΟΣ, Привет', repo: '/work/shop/apps/web/' },
  unspaced: { task: '日本の顧客のタイムゾーンを修正する', repo: '/work/shopping' },
  paths: { mode: 'review', target: { paths: ['src/billing'] }, repo: 'https://ada:pass@git.example.test/a/b.git' },
  patch: { mode: 'review', target: { patch: '+++ b/x.js\n+const quota = "hunter2";\n' } },
};

async function add(store, request, createdAt = 0) {
  const session = newSession({ spec: specOf(request, { author: 'default', challenger: 'default' }).spec });
  await store.create({ ...session, state: { ...session.state, createdAt } });
  return session.id;
}

describe.each(['SQLite', 'PostgreSQL'])('%s', (database) => {
  const names = new Map();
  let postgres: Postgres | undefined;
  let store: Store;
  beforeAll(async () => {
    postgres = database === 'PostgreSQL' ? await startPostgres() : undefined;
    store = await openStore({ home: scratch(), databaseUrl: await postgres?.createDatabase() }, redact);
    for (const [name, request] of Object.entries(REQUESTS)) names.set(await add(store, request, names.size), name);
  });
  afterAll(async () => {
    await store.close();
    await postgres?.stop();
  });

  test.each([
    [{ q: 'TIMEZONE' }, ['long']],
    [{ q: 'date fix' }, ['long']],
    [{ q: 'fix billing' }, []],
    [{ q: 'STRASSE grosse οδος ПРИВЕТ' }, ['accents']],
    [{ q: '顧客' }, ['unspaced']],
    [{ q: 'タイムゾーン る' }, ['unspaced']],
    [{ q: '客顧' }, []],
    [{ q: 'src/billing' }, ['paths']],
    [{ q: 'quota' }, ['patch']],
    [{ q: 'review' }, ['patch', 'paths']],
    [{ q: 'hunter2' }, []],
    [{ q: `%_'"*:&!\\\0` }, []],
    [{ q: 'fix OR billing' }, []],
    [{ repo: '/work/shop/' }, ['accents', 'long']],
    [{ repo: 'https://git.example.test/a/b' }, ['paths']],
    [{ sinceMs: 3 }, ['patch', 'paths']],
    [{ q: 'review', sinceMs: 4, status: 'running' }, ['patch']],
  ])('%j finds %j', async (search, expected) => {
    const { items } = await listViews(store.db, { ...search, limit: 10 });
    expect(items.map(({ id }) => names.get(id))).toEqual(expected);
  });

  test('a search comes in pages', async () => {
    const first = await listViews(store.db, { q: 'review', limit: 1 });
    const second = await listViews(store.db, { q: 'review', limit: 1, before: first.next });
    expect([...[...first.items, ...second.items].map(({ id }) => names.get(id)), second.next]).toEqual([
      'patch',
      'paths',
      null,
    ]);
  });
});

test("a deleted session's words leave the index, and do not pass to the next session", async () => {
  const home = scratch();
  const store = await openStore({ home, databaseUrl: undefined }, redact);
  await add(store, { task: 'Stay', repo: '/r' });
  await store.erase(await add(store, { task: 'zebrafish', repo: '/r' }));
  await add(store, { task: 'Other', repo: '/r' });
  expect((await listViews(store.db, { q: 'zebrafish', limit: 1 })).items).toEqual([]);
  const blocks = await store.db.selectFrom('search_words_data').select('block').execute();
  expect(blocks.map(({ block }) => Buffer.from(block).toString()).join()).not.toContain('zebrafish');
  await store.close();
});
