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
  expect(await diffOf(second.id)).not.toContain('+two');
  expect(await diffOf(second.id, true)).toMatch(/\+two.*\+c/s);
});

test("the branch has the worker's commit message", async () => {
  const commitMessage = 'fix: say two\n\nOne was too few.';
  const run = await hubo.begin({ worker: [change, report({ commitMessage })], reviewer: [clear()] });
  expect(git(run.repo, 'log', '-1', '--format=%B', (await run.agreed()).result.branch)).toBe(commitMessage);
});
