import { expect, onTestFinished, test } from 'vitest';
import { clear, edit, held, report, write } from '../../demo/replies.ts';
import { freePort, Service, until } from '../support/service.ts';
import { useCluster } from '../support/sessions.ts';

const hubo = useCluster({ apis: 2, workers: 2, env: { HUBO_STOP_GRACE_SECONDS: '120' } });
const statusOf = (url) => fetch(url).then(({ status }) => status);
const logOf = ({ service }) =>
  service
    .log()
    .split('\n')
    .flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));

test('events reach a client through an API that did not start the session', async () => {
  const writes = held(write('a.txt', 'two\n'));
  const run = await hubo.begin({ worker: [writes, report()], reviewer: [clear()] });
  const types = [];
  for await (const { type } of hubo.service.apis[1].service.client.events(run.id)) {
    types.push(type);
    writes.release();
  }
  expect(types.join(' ')).toMatch(/^status step step report .*step report status$/);
});

test('a worker that is told to stop stores the reply in flight, and meanwhile releases its other sessions', async () => {
  const [leaving, staying] = hubo.service.workers;
  await staying.kill('SIGTERM');
  const [slow, quick] = [held(edit('a.txt', 'one', 'one more')), held(edit('a.txt', 'one', 'one more'))];
  const runs = await Promise.all(
    [slow, quick].map((first) => hubo.begin({ worker: [first, report()], reviewer: [clear()] })),
  );
  await Promise.all([slow.asked, quick.asked, staying.start()]);

  const stopped = leaving.kill('SIGTERM');
  await until(
    'the stop to begin',
    async () => (await hubo.service.query('select 1 from workers where finishing is not null')).length,
  );
  quick.release();
  await runs[1].agreed();
  expect([leaving.isUp, await hubo.service.ownerOf(runs[0].id)]).toEqual([true, leaving]);
  slow.release();
  await Promise.all([stopped, runs[0].agreed()]);

  expect(leaving.process.exitCode).toBe(0);
  for (const run of runs) {
    expect([run.delivered(), run.of('worker').length]).toEqual(['one more', 2]);
    expect(logOf(staying)).toContainEqual(expect.objectContaining({ sessionId: run.id, kind: 'takeover' }));
  }
  await leaving.start();
});

test('a call that outlasts the grace period is abandoned and made again', async () => {
  for (const worker of hubo.service.workers) await worker.kill('SIGTERM');
  const [worker] = hubo.service.workers;
  worker.service.env.HUBO_STOP_GRACE_SECONDS = '0.2';
  await worker.start();
  const reports = held(report());
  const run = await hubo.begin({ worker: [reports], reviewer: [clear()] });
  await reports.asked;
  await worker.kill('SIGTERM');
  expect(worker.process.exitCode).toBe(0);
  reports.release();
  await Promise.all([run.agreed(), ...hubo.service.workers.map((one) => one.start())]);
  expect(run.of('worker')).toHaveLength(2);
});

test('a reply that comes while PostgreSQL and Temporal are down is kept, and the API says why it cannot answer', async () => {
  const { postgres, temporal, apis, client } = hubo.service;
  const edits = held(edit('a.txt', 'one', 'one more'));
  const run = await hubo.begin({ worker: [edits, report()], reviewer: [clear()] });
  await edits.asked;
  await Promise.all([postgres.kill(), temporal.kill()]);
  edits.release();
  await until('the reply', () => run.answered('worker').length);

  await expect(client.get(run.id)).rejects.toMatchObject({ problem: { status: 503, code: 'no_database' } });
  const { url } = apis[0].service;
  expect([await statusOf(`${url}/livez`), await statusOf(`${url}/healthz`)]).toEqual([200, 503]);
  expect(await (await apis[0].service.http('GET', '/metrics')).text()).toContain('\nhubo_database_up 0\n');

  await Promise.all([postgres.start(), temporal.start()]);
  await run.agreed();
  expect([run.delivered(), run.of('worker').length]).toEqual(['one more', 2]);
});

test('a worker counts and logs its work by session, without logging the text of a session', async () => {
  const [worker, other] = hubo.service.workers;
  await other.kill('SIGTERM');
  const url = `http://127.0.0.1:${await freePort()}`;
  worker.service.env.HUBO_WORKER_PORT = new URL(url).port;
  await worker.restart('SIGTERM');
  const scripts = { worker: [report({ question: { text: 'A private question?' } })] };
  const run = await hubo.begin(scripts, { task: 'A private task.' });
  await run.waits('question');

  const metrics = (await (await fetch(`${url}/metrics`)).text()).split('\n');
  const lines = [
    'model_calls_total{role="worker"} 1',
    'escalations_total{kind="question"} 1',
    'sessions_waiting 1',
    'workers 1',
  ];
  expect(metrics).toEqual(expect.arrayContaining(lines.map((line) => `hubo_${line}`)));
  expect([await statusOf(`${url}/livez`), await statusOf(`${url}/healthz`)]).toEqual([200, 200]);
  expect(await statusOf(`${hubo.service.apis[0].service.url}/metrics`)).toBe(401);
  const logged = logOf(worker).filter(({ sessionId }) => sessionId === run.id);
  expect(logged.map(({ msg }) => msg).sort()).toEqual(['escalation', 'placement', 'report', 'status']);
  expect(worker.service.log()).not.toContain('private');
});

test.each([
  ['api', { HUBO_HOST: '0.0.0.0' }, 'List the folders and URL prefixes'],
  ['worker', { HUBO_DATABASE_URL: 'postgres://127.0.0.1:1/hubo' }, 'without TEMPORAL_ADDRESS'],
  ['worker', { HUBO_STOP_GRACE_SECONDS: 'long' }, 'a number from 0 to 3600'],
])('hubo %s does not start with %j', async (part, env, remedy) => {
  const service = await Service.create({ env });
  onTestFinished(() => service.stop());
  await expect(service.start([part])).rejects.toThrow(remedy);
});
