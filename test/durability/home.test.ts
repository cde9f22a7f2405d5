// What months of use can do to Hubo's home, and to the service in it.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { faults } from '../../demo/faults.ts';
import { after, bash, clear, edit, finding, held, read, report, write } from '../../demo/replies.ts';
import { configSchema } from '../../protocol/api/config.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { diagnose } from '../../worker/doctor.ts';
import { makeRepo, put, scratch } from '../support/repo.ts';
import { freePort, processes, temporalPidOf, until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';
import { withTemporal } from '../support/temporal.ts';

const HOME_NAME = 'my home #1?%41';
const parent = scratch();
const home = put(join(parent, HOME_NAME), { 'config.json': JSON.stringify({ concurrency: { sessions: 1 } }) });
const workerPort = await freePort();
const fewDescriptors = ['sh', '-c', 'ulimit -n 256 && exec "$@"', 'sh'];
const hubo = useHubo({ env: { HUBO_HOME: home, HUBO_WORKER_PORT: `${workerPort}` }, wrapper: fewDescriptors });

const append = edit('a.txt', 'one\n', 'one\nadded\n');
const ask = report({ question: { text: 'Go on?' } });
const remove = (run, part = '') => rmSync(join(home, 'workspaces', run.id, part), { recursive: true, maxRetries: 10 });

test("Temporal's database is in the home, whatever characters its path has", () => {
  expect([readdirSync(parent), existsSync(join(home, 'temporal.db'))]).toEqual([[HOME_NAME], true]);
});

test('a worker whose sandbox starts is healthy', async () => {
  expect((await fetch(`http://127.0.0.1:${workerPort}/healthz`)).status).toBe(200);
});

test("Temporal's Web UI answers only to names that it knows", async () => {
  const url = `${hubo.service.temporalUrl}/api/v1/namespaces`;
  await until('the Web UI', async () => (await fetch(url)).ok);
  const statusAs = async (host) => (await once(get(url, { headers: { host } }), 'response'))[0].resume().statusCode;
  const hosts = ['localhost:8233', '[::1]', 'other.example', 'localhost.other.example'];
  expect(await Promise.all(hosts.map(statusAs))).toEqual([200, 200, 403, 403]);
});

test('a signal may raise a limit, but not beyond reason', async () => {
  const dear = { ...append, usage: { output_tokens: 1_000_000 } };
  const run = await hubo.begin({ worker: [dear, report()], reviewer: [clear()] }, { budget: { usd: 1 } });
  await run.waits('budget');
  await withTemporal(hubo.service, async (client) => {
    const handle = client.workflow.getHandle(`hubo-${run.id}`);
    await handle.signal('decision', { budget: { usd: 1e300 } });
    const details = async () => (await handle.query('__temporal_workflow_metadata')).currentDetails;
    await until('the reason', async () => (await details()).includes('A signal may raise'));
    await run.waits('budget');
    await handle.signal('decision', { budget: { usd: 200 } });
  });
  await until('agreement', async () => (await hubo.service.client.get(run.id)).status === 'agreed');
});

/** The files in the home that hold this text, and the log if it does. */
function holdersOf(text) {
  const { stdout } = spawnSync('grep', ['-rlF', '-D', 'skip', text, home, hubo.service.logFile], { encoding: 'utf8' });
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((path) => basename(path));
}

test('a task of 1,000,000 bytes is taken, and after its deletion no file holds any of it', async () => {
  const { client } = hubo.service;
  const task = 'Say "zqxcanary" now\n'.repeat(50_000);
  const { id } = await client.start({ repo: join(scratch(), 'absent'), task });
  await until('its end', async () => (await client.get(id, 5)).status === 'failed');
  expect(holdersOf('zqxcanary')).not.toEqual([]);
  await client.delete(id);
  expect(holdersOf('zqxcanary')).toEqual([]);
});

test("after a deletion no file holds the session's task, findings or questions, and other sessions go on", async () => {
  const other = await hubo.begin({ worker: [ask, append, report()], reviewer: [clear()] }, { task: 'Keep zqxother.' });
  const othersQuestion = await other.waits('question');
  const run = await hubo.begin(
    {
      worker: [
        write('a.txt', 'zqxgone\n'),
        report({ summary: 'zqxgone' }),
        report({
          responses: [{ id: 'R1.1', disposition: 'NEEDS_USER', evidence: 'zqxgone' }],
          question: { text: 'zqxgone?' },
        }),
      ],
      reviewer: [report({ verdict: 'FINDINGS', findings: [finding('It says zqxgone.')] })],
    },
    { task: 'Write zqxgone.' },
  );
  await run.waits('question');
  await withTemporal(hubo.service, async (client) => {
    // A second start, as by the reconciler, leaves a history that belongs to no workflow.
    const again = { workflowId: `hubo-${run.id}`, taskQueue: 'none', staticSummary: 'zqxgone' };
    await expect(client.workflow.start('huboSession', again)).rejects.toThrow('already started');
  });
  await hubo.service.client.cancel(run.id);
  await run.settles('cancelled');
  put(home, { 'temporal.db.damaged': 'zqxgone' });
  expect(holdersOf('zqxgone').join()).toMatch(/temporal\.db(-wal)?(,|$)/);

  await hubo.service.client.delete(run.id);
  expect([holdersOf('zqxgone'), existsSync(join(home, 'unscrubbed'))]).toEqual([[], false]);
  await other.decide(othersQuestion, { text: 'Yes.' });
  await other.agreed();
});

test('a session that waits out an outage lets the next one work, and then queues behind it', async () => {
  const [start, reply] = [held(read('a.txt')), held(report())];
  const first = await hubo.begin({
    worker: [start, after([faults.overloaded], append), report()],
    reviewer: [clear()],
  });
  await start.asked;
  const second = await hubo.begin({ worker: [reply], reviewer: [clear()] });
  const doing = async () => (await hubo.service.client.get(first.id)).progress?.doing;
  start.release();
  await reply.asked;
  await until('its place', async () => (await doing())?.startsWith('Number 1 in the queue'));
  reply.release();
  await Promise.all([first.agreed(), second.agreed()]);
  expect(first.of('worker')[2].at).toBeGreaterThan(second.of('reviewer')[0].at);
});

test.each([
  ['checkouts are', 'checkouts'],
  ['git store is', 'store'],
  ['whole folder is', ''],
])('a session whose %s deleted in mid-turn goes on with all its work', async (_, part) => {
  const next = held(write('b.txt', 'b\n'));
  const run = await hubo.begin(
    { worker: [append, next, read('a.txt'), bash('git status --short'), report()], reviewer: [clear()] },
    { checks: ['test -f a.txt'] },
  );
  await next.asked;
  remove(run, part);
  next.release();
  await run.agreed();
  expect([run.delivered(), run.delivered('b.txt')]).toEqual(['one\nadded', 'b']);
  expect(run.result('worker', 3).text).toContain('M a.txt');
});

test('a deleted folder that cannot be rebuilt is said to be gone, and the diff stays', async () => {
  const repo = put(makeRepo(), { 'uncommitted.txt': 'mine\n' });
  const run = await hubo.begin({ worker: [append, ask] }, { repo });
  const question = await run.waits('question');
  remove(run);
  await run.decide(question, { text: 'Yes.' });
  expect((await run.waits('blocked')).question).toMatch(/are gone.*`hubo diff` still gives/);
  await hubo.service.client.cancel(run.id);
  await run.settles('cancelled');
  expect(Buffer.from(await hubo.service.client.diff(run.id)).toString()).toContain('+added');
});

test('databases that are in use are found sound, and an empty temporal.db is set aside and made anew', async () => {
  const { service } = hubo;
  const run = await hubo.begin({ worker: [ask, append, report()], reviewer: [clear()] });
  const question = await run.waits('question');
  const found = await diagnose(readEnvironment(service.env), configSchema.parse({}));
  expect(found.filter(({ name }) => name.endsWith('.db')).map(({ ok }) => ok)).toEqual([true, true]);

  const temporalPid = temporalPidOf(service.processes.get('serve').pid);
  await service.kill();
  const isTemporal = ({ pid, command }) => pid === temporalPid && command.includes('start-dev');
  await until('Temporal to die too', () => !processes().some(isTemporal));
  writeFileSync(join(home, 'temporal.db'), '');
  writeFileSync(join(home, 'unscrubbed'), '');
  await service.start();
  expect(existsSync(join(home, 'unscrubbed')), 'the start finishes what a deletion left undone').toBe(false);
  await run.decide(question, { text: 'Yes.' });
  await run.agreed();
  expect(service.log()).toContain('temporal.db.damaged');
});

test('with 256 file descriptors, 20 sessions wait for each other, and too many clients do not end the service', async () => {
  put(home, { 'config.json': '{}' });
  const scripts = Array.from({ length: 20 }, () => ({ worker: [held(report())], reviewer: [clear()] }));
  const runs = await Promise.all(scripts.map((script) => hubo.begin(script, { checks: [], deliver: 'none' })));
  const doings = () => Promise.all(runs.map(async ({ id }) => (await hubo.service.client.get(id)).progress?.doing));
  await until('the queue', async () => (await doings()).join().includes('the limit of open files (ulimit -Hn) lets 4'));

  const port = Number(hubo.service.env.HUBO_PORT);
  const clients = Array.from({ length: 256 }, () =>
    connect(port, '127.0.0.1')
      .on('error', () => {})
      .resume(),
  );
  for (const { worker } of scripts) worker[0].release();
  await until('a client to be dropped', () => clients.some(({ destroyed }) => destroyed));
  const agreements = () => hubo.service.log().split('"status":"agreed"').length;
  const before = agreements();
  await until('work to go on while the other clients stay', () => agreements() > before);
  for (const client of clients) client.destroy();
  await until(
    'agreement',
    async () => {
      const { items } = await hubo.service.client.list({ limit: 20 }).catch(() => ({ items: [] }));
      return items.filter(({ status }) => status === 'agreed').length === 20;
    },
    240_000,
  );
}, 300_000);
