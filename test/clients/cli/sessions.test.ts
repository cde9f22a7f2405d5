import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, clear, finding, held, report, write } from '../../../demo/replies.ts';
import { git, makeRepo, put, scratch } from '../../support/repo.ts';
import { hubo, sharedService, shell } from './hubo.ts';

const shared = sharedService();
const call = (cwd, args, options?) => hubo(args, { cwd, env: shared.service.env, ...options });
const change = [write('a.txt', 'two\n'), report()];
const question = report({ question: { text: 'Which word?' } });
const script = (worker = change) => shared.model.script({ worker, reviewer: [clear()] });
const started = async (repo, ...args) => (await call(repo, ['run', '--detach', ...args])).stdout.trim();

test('run prints the reports as progress, and only the outcome on standard output', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'sub/b.txt': '' });
  const run = await call(join(repo, 'sub'), ['run', '-', '--check', 'grep -q two a.txt'], { input: script().tag });
  const [, id] = /^Session (\w+)/.exec(run.stderr);

  expect(run.exitCode).toBe(0);
  expect(run.stderr).toMatch(/\[Work agent · round 0\].*\[Hubo · checks 1\].*\[Review agent · round 1\]/s);
  expect(run.stderr).toContain(`hubo apply ${id}`);
  expect(run.stdout).toMatch(/^Outcome: agreed/);
  expect(run.stdout + run.stderr).not.toContain('\x1b');
  expect(run.stderr, 'a log must hold no link that signs in').not.toContain('code=');
  expect(git(repo, 'show', `hubo/${id}:a.txt`)).toBe('two');
});

test('a shortened id is enough to show, apply and delete a session', async () => {
  const repo = makeRepo();
  const { id } = JSON.parse((await call(repo, ['run', script().tag, '--json'])).stdout);
  const short = id.slice(0, 6);

  expect((await call(repo, ['show', short])).stdout).toContain(`Branch: hubo/${id}`);
  expect((await call(repo, ['list'])).stdout).toMatch(new RegExp(`^${id}\tagreed\timplement\t1\t`, 'm'));
  expect((await call(repo, ['apply', short])).exitCode).toBe(0);
  expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe('two\n');
  expect((await call(repo, ['delete', ''])).exitCode).toBe(2);
  expect((await call(repo, ['delete', short])).exitCode).toBe(0);
  expect((await call(repo, ['show', short])).stderr).toContain('No session');
});

test('an id that fits several sessions is refused, and list keeps to its limit', async () => {
  const repo = scratch();
  const ids = [];
  // Among 17 hexadecimal ids, two begin alike.
  for (let count = 0; count < 17; count++) ids.push((await shared.service.client.start({ repo, task: 'x' })).id);
  const twin = ids.find((id) => ids.some((other) => other !== id && other[0] === id[0]));
  const { exitCode, stderr } = await call(repo, ['cancel', twin[0]]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Several sessions')]);

  const list = await call(repo, ['list', '--limit', '3', '--json']);
  expect(JSON.parse(list.stdout).map(({ id }) => id)).toEqual(ids.toReversed().slice(0, 3));
  expect(list.stderr).toContain('--limit');
});

test('with no terminal a question exits 3, and decide goes on without repeating the reports', async () => {
  const repo = makeRepo();
  const roles = script([question, ...change]);
  const waiting = await call(repo, ['run', roles.tag, '--json']);
  const { id } = JSON.parse(waiting.stdout);
  expect([waiting.exitCode, waiting.stderr]).toEqual([3, expect.stringContaining(`hubo decide ${id} "…"`)]);
  expect((await call(repo, ['decide', id])).exitCode).toBe(2);
  expect((await call(repo, ['decide', id, 'Zwei.', '--escalation', 'stale'])).exitCode).toBe(2);

  const decided = await call(repo, ['decide', id, 'Two.', '--watch']);
  expect(decided.exitCode).toBe(0);
  expect(decided.stderr.match(/\[Work agent/g)).toHaveLength(1);
  expect(roles.heard('worker')).toContain('Two.');
  expect((await call(repo, ['decide', id, 'Two.'])).stderr).toContain('waits for no decision');
});

test('the command that a spent budget prints lets the session finish', async () => {
  const repo = makeRepo();
  const { exitCode, stderr } = await call(repo, ['run', script().tag, '--usd', '0.000001']);
  expect(exitCode).toBe(3);
  expect((await shell(/hubo decide .*/.exec(stderr)[0], { env: shared.service.env })).exitCode).toBe(0);
});

test('decide amends a set-up that failed', async () => {
  const repo = makeRepo();
  const id = await started(repo, script().tag, '--setup', 'echo Set SOME_API_KEY now; false');
  const { exitCode, stderr } = await call(repo, ['watch', id]);
  expect([exitCode, stderr.includes('hubo stop')]).toEqual([3, false]);
  expect((await call(repo, ['decide', id, '--no-setup', '--watch'])).exitCode).toBe(0);
});

test('a change that cannot be applied exits 5, and leaves the files alone', async () => {
  const repo = makeRepo();
  const last = held(report());
  const id = await started(repo, script([change[0], last]).tag, '--apply');
  await last.asked;
  put(repo, { 'a.txt': 'mine\n' });
  last.release();

  expect((await call(repo, ['watch', id])).exitCode).toBe(5);
  expect((await call(repo, ['apply', id])).exitCode).toBe(5);
  expect(readFileSync(join(repo, 'a.txt'), 'utf8')).toBe('mine\n');
});

test('a note joins the exchange, and a cancelled session exits 4', async () => {
  const repo = makeRepo();
  const id = await started(repo, script([held(report())]).tag);
  expect((await call(repo, ['note', id, '-'], { input: 'Mind the gap.' })).exitCode).toBe(0);
  expect(JSON.parse((await call(repo, ['cancel', id, '--json'])).stdout).status).toBe('cancelled');
  expect((await call(repo, ['transcript', id])).stdout).toContain('Mind the gap.');
  expect((await call(repo, ['watch', id])).exitCode).toBe(4);
});

test('a review exits by severity, and prints SARIF only if it agreed', async () => {
  const repo = makeRepo();
  expect(await call(repo, ['review', '--sarif'])).toMatchObject({ exitCode: 4, stdout: '' });

  put(repo, { 'a.txt': 'changed\n' });
  const reviewer = [report({ findings: [finding('Unclear name.', { severity: 'medium' })] })];
  const { tag } = shared.model.script({ reviewer, critic: [clear()] });
  const review = await call(repo, ['review', '--task', tag, '--fail-on', 'medium']);
  expect([review.exitCode, review.stdout]).toEqual([1, expect.stringContaining('Unclear name.')]);

  const lenient = await call(repo, ['watch', /^Session (\w+)/.exec(review.stderr)[1], '--fail-on', 'high', '--sarif']);
  expect([lenient.exitCode, JSON.parse(lenient.stdout).runs[0].results.length]).toEqual([0, 1]);
});

test('a large diff reaches a slow pipe whole and exact, and a closed pipe is no error', async () => {
  const repo = makeRepo();
  const id = await started(repo, script([bash("seq 200000 > big.txt; printf 'caf\\351\\r\\n' > a.txt"), report()]).tag);
  await shared.service.client.get(id, 60);
  const { env } = shared.service;

  const whole = await shell(`hubo diff ${id} | (sleep 1; cat)`, { env, encoding: 'buffer' });
  expect(whole.stdout.length).toBeGreaterThan(1_000_000);
  expect(Buffer.compare(whole.stdout, await shared.service.client.diff(id))).toBe(0);
  expect(await shell(`hubo diff ${id} | head -c 4`, { env })).toMatchObject({
    exitCode: 0,
    stdout: 'diff',
    stderr: '',
  });
});

test('a run goes on through a crash of the service, and prints each report once', async () => {
  const verdict = held(clear());
  const { tag } = shared.model.script({ worker: change, reviewer: [verdict] });
  const run = call(makeRepo(), ['run', tag]);
  await verdict.asked;
  await shared.service.kill();
  verdict.release();
  await shared.service.start();

  const { exitCode, stderr } = await run;
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining('The service is back.')]);
  expect(stderr.match(/^\[(Work|Review) agent/gm)).toHaveLength(2);
});

test('list loads no schema library, SDK or server', async () => {
  const { stderr } = await call(scratch(), ['list'], { env: { ...shared.service.env, NODE_DEBUG: 'esm' } });
  const packages = new Set(stderr.match(/(?<=node_modules\/)[\w@.-]+(?=\/)/g));
  expect([...packages].sort()).toEqual(['commander', 'env-paths', 'eventsource-parser', 'is-safe-filename']);
});
