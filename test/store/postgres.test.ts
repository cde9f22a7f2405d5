import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Attempt } from '../../activities/runtime/attempt.ts';
import { Moved } from '../../service/errors.ts';
import { takeOver } from '../../store/cluster/owners.ts';
import { DatabaseUnavailable } from '../../store/database/errors.ts';
import { openStore } from '../../store/database/open.ts';
import { entriesAfter } from '../../store/events.ts';
import { type Postgres, startPostgres } from '../support/servers.ts';
import { freePort, until } from '../support/service.ts';
import { addSession, note, unredacted } from './sessions.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function open(databaseUrl) {
  const store = await openStore({ home: '', databaseUrl }, unredacted);
  onTestFinished(() => store.close());
  return store;
}

async function attemptOn(store) {
  const id = await addSession(store);
  await store.change(id, (draft) => takeOver(draft, 'me'));
  return new Attempt({ store, workerId: 'me', warn: vi.fn() }, id, await store.state(id), {});
}

/** Once armed, it cuts one connection: at the client's commit, or at the server's answer to it. */
async function cuttingProxy(databaseUrl) {
  const url = new URL(databaseUrl);
  const target = Number(url.port);
  const proxy = { url, cutAt: undefined };
  const server = createServer((client) => {
    const upstream = connect(target, '127.0.0.1');
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      from.on('error', () => {}).on('close', () => to.destroy());
      from.on('data', (bytes) => {
        if (!proxy.cutAt || !bytes.includes(proxy.cutAt)) return to.write(bytes);
        proxy.cutAt = undefined;
        from.destroy();
      });
    }
  });
  url.port = `${await freePort()}`;
  await once(server.listen(Number(url.port), '127.0.0.1').unref(), 'listening');
  return proxy;
}

test('processes that start at once on an empty database agree on one installation', async () => {
  const url = await postgres.createDatabase();
  const stores = await Promise.all(Array.from({ length: 8 }, () => open(url)));
  expect(new Set(stores.map(({ installationId }) => installationId)).size).toBe(1);
  expect(await postgres.query('select id from installation', url)).toHaveLength(1);
});

test('a watcher is notified of a change in another process without polling, also after a restart of PostgreSQL', async () => {
  const url = await postgres.createDatabase();
  const [watcher, writer] = [await open(url), await open(url)];
  const id = await addSession(writer);
  let heard = 0;
  watcher.changes.listen(id, () => heard++);

  for (const round of [1, 2]) {
    await until('the watcher to listen', () => heard === 2 * round - 1);
    await writer.change(id, note('Hello.'));
    await until('word of the change', () => heard === 2 * round);
    if (round === 1) await postgres.restart();
  }
  expect(await entriesAfter(watcher.db, id, 0)).toHaveLength(2);
});

test('while PostgreSQL is down a read fails as an outage, and a write waits', async () => {
  const store = await open(await postgres.createDatabase());
  const attempt = await attemptOn(store);
  await postgres.kill();
  await expect(store.state(attempt.id)).rejects.toThrow(DatabaseUnavailable);
  const written = attempt.change(note('Kept.'));
  await postgres.start();
  await written;
  expect(await entriesAfter(store.db, attempt.id, 0)).toMatchObject([{ text: 'Kept.' }]);
});

test.each([
  ['commit', 'commit\0'],
  ['answer to its commit', 'COMMIT\0'],
])('a write is applied once when the %s is lost', async (_, cutAt) => {
  const proxy = await cuttingProxy(await postgres.createDatabase());
  const store = await open(proxy.url.href);
  const attempt = await attemptOn(store);
  proxy.cutAt = cutAt;
  const outcome = await attempt.change((draft) => {
    note('Once.')(draft);
    return ++draft.state.usage.requests;
  });
  expect(attempt.services.warn).toHaveBeenCalledOnce();
  expect([outcome, attempt.state.usage.requests]).toEqual([1, 1]);
  expect(await entriesAfter(store.db, attempt.id, 0)).toHaveLength(1);
});

test('an attempt from before a session moved cannot write, even after the session moves back', async () => {
  const store = await open(await postgres.createDatabase());
  const attempt = await attemptOn(store);
  for (const worker of ['other', 'me']) {
    await store.change(attempt.id, (draft) => takeOver(draft, worker));
    await expect(attempt.change(note('Stale.'))).rejects.toThrow(Moved);
  }
  expect(await entriesAfter(store.db, attempt.id, 0)).toEqual([]);
});

test('a database that cannot be used is refused with the cause', async () => {
  await expect(open('mysql://127.0.0.1/hubo')).rejects.toThrow('must look like postgres://');
  await expect(open(`${await postgres.createDatabase()}_missing`)).rejects.toThrow('does not exist');
  await expect(open(await postgres.createDatabase("encoding 'LATIN1' template template0"))).rejects.toThrow(
    'needs UTF8',
  );
});
