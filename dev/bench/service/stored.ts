// A service that holds very many sessions. They are copies, in the store, of one that was really played.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import { clear, finding, raise, report, respond, write } from '../../../demo/replies.ts';
import { until } from '../../../test/support/service.ts';
import { withTemporal } from '../../../test/support/temporal.ts';
import { type Figures, percentile, Rig, timesOf } from './rig.ts';

const STORED = 100_000;
const WAITING = 10_000;
const REQUESTS = 2000;
const IDLE_MS = 60_000;
const SETTLE_MS = 45_000;

export function stored(): Promise<Figures> {
  return Rig.measure(async (rig) => {
    const { client } = rig.service;
    const scripts = {
      worker: [write('a.txt', 'two\n'), report(), write('a.txt', 'three\n'), respond({ 'R1.1': 'FIXED' })],
      reviewer: [raise(finding('Not three.')), clear({ 'R1.1': 'CLOSED' })],
    };
    await copySession(rig, (await rig.play(scripts, { checks: ['seq 200'] })).session.id, STORED);
    const spread = (count: number): number => 1 + ((count * 7919) % STORED);
    const slowest = async (ask: (count: number) => Promise<unknown>): Promise<number> =>
      percentile((await timesOf(REQUESTS, ask)).slice(REQUESTS / 10), 0.99);
    return {
      'a session, 99th percentile ms': await slowest((count) =>
        client.get(spread(count).toString(16).padStart(12, '0')),
      ),
      'a page, 99th percentile ms': await slowest((count) =>
        client.list({ status: 'agreed', cursor: `${spread(count)}` }),
      ),
    };
  });
}

export function waiting(): Promise<Figures> {
  return Rig.measure(async (rig) => {
    const { session } = await rig.play({ worker: [report({ question: { text: 'Which?' } })] }, {}, 'waiting');
    const idleShare = async (): Promise<number> => {
      const before = rig.cpuMs();
      await sleep(IDLE_MS);
      return (100 * (rig.cpuMs() - before)) / IDLE_MS;
    };
    const withOne = { cpu: await idleShare(), megabytes: rig.megabytes() };

    // The reconciler gives each copy a real workflow.
    await copySession(rig, session.id, WAITING);
    await withTemporal(rig.service, ({ workflow }) => {
      const areAllThere = async (): Promise<boolean> => {
        await sleep(5000);
        return (await workflow.count('ExecutionStatus = "Running"')).count > WAITING;
      };
      return until('every workflow', areAllThere, 3_600_000);
    });
    await sleep(SETTLE_MS);
    const cpu = await idleShare();
    const afterBurst = rig.megabytes();
    await rig.service.kill('SIGTERM');
    await rig.service.start();
    await sleep(SETTLE_MS);
    return {
      'idle CPU with one waiting, % of a core': withOne.cpu,
      'idle CPU with all waiting, % of a core': cpu,
      'added memory after starting them all at once, MB': afterBurst - withOne.megabytes,
      'added memory after a restart, MB': rig.megabytes() - withOne.megabytes,
    };
  });
}

/** The copies' ids are their numbers, in hexadecimal. */
async function copySession({ service }: Rig, id: string, copies: number): Promise<void> {
  await service.kill('SIGTERM');
  const database = new Libsql(join(service.home, 'hubo.db'));
  database.exec('update sessions set checkouts_removed = 1 where ended_at is not null');
  for (const table of ['sessions', 'specs', 'ledger_items', 'items', 'events']) {
    const key = table === 'sessions' ? 'id' : 'session_id';
    const names = (database.prepare(`pragma table_info(${table})`).all() as { name: string }[]).map(({ name }) => name);
    const others = names.filter((name) => name !== key && !(table === 'sessions' && name === 'seq')).join();
    const numbers = `with recursive copy(n) as (select 1 union all select n + 1 from copy where n < ${copies})`;
    const rows = `select printf('%012x', n), ${others} from copy cross join ${table} where ${key} = ?`;
    database.prepare(`${numbers} insert into ${table} (${key}, ${others}) ${rows}`).run(id);
  }
  database.exec('pragma wal_checkpoint(truncate)');
  database.close();
  await service.start();
}
