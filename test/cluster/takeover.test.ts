import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { bash, call, clear, edit, held, read, report, say, together, write } from '../../demo/replies.ts';
import { git, makeRepo, put } from '../support/repo.ts';
import { until } from '../support/service.ts';
import { useCluster } from '../support/sessions.ts';

const hubo = useCluster({ workers: 2 });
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
