import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, expect, test } from 'vitest';
import {
  bash,
  call,
  clear,
  edit,
  finding,
  held,
  raise,
  read,
  report,
  respond,
  say,
  together,
  write,
} from '../../demo/replies.ts';
import { STAND_IN, scriptStandIn } from '../agent/outside/stand-in.ts';
import { joinAs } from '../support/outside-agent.ts';
import { git, makeRepo, put, scratch } from '../support/repo.ts';
import { processes, until } from '../support/service.ts';
import { useCluster } from '../support/sessions.ts';

const agentFolder = scratch('agent');
const hubo = useCluster({
  apis: 2,
  workers: 0,
  config: { agents: { mine: { command: [process.execPath, STAND_IN, 'acp', agentFolder] } } },
});
// An agent that a worker starts reaches the API at this address.
beforeAll(() =>
  Promise.all(hubo.service.apis.map(({ service }) => hubo.service.add('worker', { HUBO_URL: service.url }))),
);

const question = report({ question: { text: 'Which word?' } });
const hasFiles = (worker, id) => existsSync(join(worker.service.home, 'workspaces', id));

afterEach(async () => {
  for (const worker of hubo.service.workers) if (!worker.isUp) await worker.restart();
});

test('a session stays on the worker that has its checkouts', async () => {
  const worker = [write('a.txt', 'two\n'), ...Array(6).fill(read('a.txt')), report()];
  const runs = await Promise.all(
    [1, 2, 3].map(() => hubo.begin({ worker, reviewer: [clear()] }, { checks: ['true'] })),
  );
  for (const run of runs) {
    await run.agreed();
    expect(run.delivered()).toBe('two');
    expect(hubo.service.workers.filter((one) => hasFiles(one, run.id))).toEqual([await hubo.service.ownerOf(run.id)]);
  }
});

test('when a worker and its disk are lost, another worker resumes from the last stored step', async () => {
  const repo = put(makeRepo(), { 'untracked.txt': 'mine\n' });
  const third = held(bash('cat a.txt b.txt untracked.txt'));
  const worker = [edit('a.txt', 'one', 'one more'), bash('echo line >> b.txt'), third, report()];
  const run = await hubo.begin({ worker, reviewer: [clear()] }, { repo, checks: ['grep more a.txt'] });
  await third.asked;
  put(repo, { 'untracked.txt': 'changed since the baseline\n' });
  await (await hubo.service.ownerOf(run.id)).destroy();
  third.release();

  await run.agreed();
  expect(run.result('worker', 2).text).toContain('one more\nline\nmine');
  expect(run.of('worker').map(({ index }) => index)).toEqual([0, 1, 2, 2, 3]);
  expect([run.delivered(), run.delivered('b.txt')]).toEqual(['one more', 'line']);
});

test('a worker that comes back after its session has moved writes nothing, and drops its files', async () => {
  const [stale, last] = [held(write('a.txt', 'stale\n')), held(report())];
  let asked = 0;
  const script = (index) =>
    [write('b.txt', 'first\n'), index === 1 && asked++ ? write('a.txt', 'fresh\n') : stale, last][index];
  const run = await hubo.begin({ worker: script, reviewer: [clear()] });
  await stale.asked;
  const former = await hubo.service.ownerOf(run.id);
  former.freeze();
  stale.release();
  await last.asked;

  former.thaw();
  await until('the former owner to drop its files', () => !hasFiles(former, run.id));
  last.release();
  const { usage } = await run.agreed();
  expect([run.delivered(), run.delivered('b.txt'), usage.requests]).toEqual(['fresh', 'first', 4]);
});

test('delegates that run in parallel move to the new worker together', async () => {
  const looks = [held(bash('cat a.txt')), held(bash('cat a.txt'))];
  const delegates = { 'Look left': [looks[0], say('Fine.')], 'Look right': [looks[1], say('Fine.')] };
  const reviewer = [together(...Object.keys(delegates).map((task) => call('delegate', { task }))), clear()];
  const run = await hubo.begin({ worker: [write('a.txt', 'two\n'), report()], reviewer, delegates });
  await Promise.all(looks.map(({ asked }) => asked));
  await (await hubo.service.ownerOf(run.id)).destroy();
  for (const look of looks) look.release();

  await run.agreed();
  for (const task of Object.keys(delegates)) expect(run.result(task, 0).text).toContain('two');
});

test('roles from outside play through any API, and go on in mid-turn when their worker is lost', async () => {
  const clients = hubo.service.apis.map(({ service }) => service.client);
  let requests = 0;
  const balanced = {
    join: (...words) => clients[requests++ % 2].join(...words),
    play: (...words) => clients[requests++ % 2].play(...words),
  };
  const run = await hubo.begin({}, { engines: { author: 'external', challenger: 'external' } });
  const [worker, reviewer] = [await joinAs(balanced, run.id, 'author'), await joinAs(balanced, run.id, 'challenger')];
  const append = { step: (await worker.move()).step, calls: bash('echo more >> a.txt').calls };
  const first = await worker.play(append);
  const lost = await hubo.service.ownerOf(run.id);
  await lost.destroy();

  for (const client of clients) expect(await client.play(worker.key, append)).toEqual(first);
  expect((await worker.play(bash('cat a.txt'))).text).toMatch(/one\nmore\n(?!more)/);
  await worker.play(report());
  expect((await reviewer.move()).text).toContain('+more');
  await reviewer.play(raise(finding('Too short.')));

  // The second loss comes while a command runs.
  await lost.start();
  await worker.move();
  const owner = await hubo.service.ownerOf(run.id);
  const interrupted = worker.play(bash('touch half; sleep 616', { timeoutSeconds: 900 }));
  const isRunning = () => processes().some(({ command }) => command === 'sleep 616');
  await until('the command to run', isRunning);
  await owner.destroy();
  expect((await interrupted).text).toContain('interrupted');
  await worker.play(respond({ 'R1.1': 'PUSHBACK' }));
  await reviewer.move();
  await reviewer.play(clear({ 'R1.1': 'WITHDRAWN' }));
  const { result } = await run.agreed();
  expect([result.files, run.delivered(), run.requests]).toEqual([['a.txt'], 'one\nmore', []]);
}, 400_000);

test('an agent that was lost with its worker is started again on another', async () => {
  const log = scriptStandIn(agentFolder, [write('a.txt', 'two\n'), { hang: true }, report()]);
  const run = await hubo.begin({ reviewer: [clear()] }, { engines: { author: 'mine' } });
  await until('it to hang', () => log('hangs').length);
  await (await hubo.service.ownerOf(run.id)).destroy();

  // Its turn is looked after every 30 s, and only then is the worker found to be gone.
  await until('a new agent', () => log('prompt').length === 2, 200_000);
  await run.agreed();
  expect(run.delivered()).toBe('two');
}, 400_000);

test('a waiting session whose worker is gone can be answered, and another cancelled with its diff', async () => {
  const [one, other] = hubo.service.workers;
  await other.kill('SIGTERM');
  const unreported = held(report());
  const answered = await hubo.begin({ worker: [write('a.txt', 'two\n'), question, report()], reviewer: [clear()] });
  const cancelled = await hubo.begin({ worker: [write('a.txt', 'so far\n'), unreported] });
  const escalation = await answered.waits('question');
  await unreported.asked;
  await one.destroy();
  await other.start();

  await Promise.all([answered.decide(escalation, { text: 'Two.' }), hubo.service.client.cancel(cancelled.id)]);
  await Promise.all([answered.agreed(), cancelled.settles('cancelled')]);
  expect(answered.delivered()).toBe('two');
  expect(Buffer.from(await hubo.service.client.diff(cancelled.id)).toString()).toContain('+so far');
});

test('an ended session whose worker is gone can be followed up, applied and deleted', async () => {
  const { client } = hubo.service;
  const first = await hubo.begin({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
  await first.agreed();
  await (await hubo.service.ownerOf(first.id)).destroy();

  const scripts = { worker: [write('b.txt', 'more\n'), report()], reviewer: [clear()] };
  const second = await hubo.begin(scripts, { from: first.id, repo: undefined });
  await second.agreed();
  expect(git(first.repo, 'rev-parse', `hubo/${second.id}^`)).toBe(git(first.repo, 'rev-parse', `hubo/${first.id}`));

  await client.apply(first.id);
  expect(readFileSync(join(first.repo, 'a.txt'), 'utf8')).toBe('two\n');
  await client.delete(first.id);
  expect(hubo.service.workers.filter((one) => hasFiles(one, first.id))).toEqual([]);
  expect(await hubo.service.query(`select seq from packs where session_id = '${first.id}'`)).toEqual([]);
});

test('a worker that cannot reach the repository says so, and resumes when it can', async () => {
  const run = await hubo.begin({ worker: [write('a.txt', 'two\n'), question, report()], reviewer: [clear()] });
  const escalation = await run.waits('question');
  await (await hubo.service.ownerOf(run.id)).kill('SIGTERM');
  renameSync(run.repo, `${run.repo}-away`);
  await run.decide(escalation, { text: 'Two.' });

  const blocked = await run.waits('blocked');
  expect(blocked.question).toContain(`Make ${run.repo} available`);
  renameSync(`${run.repo}-away`, run.repo);
  await run.decide(blocked);
  await run.agreed();
  expect(run.delivered()).toBe('two');
});
