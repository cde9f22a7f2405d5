import { expect, test } from 'vitest';
import { bash, clear, held, report, write } from '../../demo/replies.ts';
import { filesOf, git, put } from '../support/repo.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo({ config: { limits: { diffMegabytes: 1 } } });
const change = write('a.txt', 'two\n');
const diffOf = async (id: string, withEarlier = false) =>
  Buffer.from(await hubo.service.client.diff(id, withEarlier)).toString();

test('the diff is live, and a cancelled session is applied as often as it is asked', async () => {
  const { client } = hubo.service;
  const thinking = held(report());
  const run = await hubo.begin({ worker: [change, thinking] });
  await thinking.asked;
  expect(await diffOf(run.id)).toContain('+two');
  await client.cancel(run.id);
  await run.settles('cancelled');

  for (const _ of ['once', 'again']) {
    await client.apply(run.id);
    expect(filesOf(run.repo)).toEqual({ 'a.txt': '644 two\n' });
    git(run.repo, 'checkout', '--', '.');
  }
  put(run.repo, { 'a.txt': 'mine\n' });
  await expect(client.apply(run.id)).rejects.toMatchObject({ problem: { status: 409, code: 'apply_conflict' } });
});

test('a refused apply leaves a session applied, and its follow-up counts and restores it once it is undone', async () => {
  const { client } = hubo.service;
  const first = await hubo.begin({ worker: [change, report()], reviewer: [clear()] }, { deliver: 'apply' });
  await first.agreed();
  put(first.repo, { 'a.txt': 'mine\n' });
  await expect(client.apply(first.id)).rejects.toMatchObject({ problem: { code: 'apply_conflict' } });
  expect((await client.get(first.id)).result.applied).toBe(true);

  git(first.repo, 'checkout', '--', '.');
  const scripts = { worker: [write('b.txt', 'b\n'), report()], reviewer: [clear()] };
  const second = await hubo.begin(scripts, { repo: undefined, from: first.id, deliver: 'branch' });
  expect((await second.agreed()).result).toMatchObject({
    includesEarlier: true,
    diffstat: [{ path: 'a.txt' }, { path: 'b.txt' }],
  });
  expect(await diffOf(second.id, true)).toContain('+two');
  expect((await client.apply(second.id)).restoredEarlier).toBe(true);
  expect((await client.apply(second.id)).restoredEarlier).toBeUndefined();
});

test("a follow-up's own diff is served when only the combined one is over the limit", async () => {
  const adding = (name: string) => ({
    worker: [bash(`seq 100000 > ${name}`), report()],
    reviewer: [clear({}, { skipped: [{ path: name, reason: 'Generated.' }] })],
  });
  const first = await hubo.begin(adding('first.txt'));
  await first.agreed();
  const second = await hubo.begin(adding('second.txt'), { repo: undefined, from: first.id });
  await second.agreed();
  expect(await diffOf(second.id)).toContain('second.txt');
  await expect(diffOf(second.id, true)).rejects.toMatchObject({ problem: { code: 'diff_too_large' } });
});

test('a diff over the limit is a problem, until it is within the limit again', async () => {
  const [large, small] = [held(bash('rm large.txt')), held(report())];
  const run = await hubo.begin({ worker: [change, bash('seq 300000 > large.txt'), large, small], reviewer: [clear()] });
  await large.asked;
  await expect(diffOf(run.id)).rejects.toMatchObject({ problem: { status: 409, code: 'diff_too_large' } });
  large.release();
  await small.asked;
  expect(await diffOf(run.id)).toContain('+two');
  small.release();
  await run.agreed();
});

test("a follow-up's diffstat and diff have the earlier changes that apply will write", async () => {
  const first = await hubo.begin({ worker: [change, report()], reviewer: [clear()] });
  await first.agreed();
  const scripts = { worker: [write('b.txt', 'b\nc\n'), report()], reviewer: [clear()] };
  const second = await hubo.begin(scripts, { repo: undefined, from: first.id });
  expect((await second.agreed()).result).toMatchObject({
    files: ['b.txt'],
    includesEarlier: true,
    diffstat: [
      { path: 'a.txt', added: 1, removed: 1 },
      { path: 'b.txt', added: 2, removed: 0 },
    ],
  });
  const told = (run, role) => run.heard(role).includes('all become one commit');
  expect([told(first, 'worker'), told(second, 'worker'), told(second, 'reviewer')]).toEqual([false, true, false]);
  expect(await diffOf(second.id)).not.toContain('+two');
  expect(await diffOf(second.id, true)).toMatch(/\+two.*\+c/s);
});

test("the branch has the worker's commit message", async () => {
  const commitMessage = 'fix: say two\n\nOne was too few.';
  const run = await hubo.begin({ worker: [change, report({ commitMessage })], reviewer: [clear()] });
  expect(git(run.repo, 'log', '-1', '--format=%B', (await run.agreed()).result.branch)).toBe(commitMessage);
});
