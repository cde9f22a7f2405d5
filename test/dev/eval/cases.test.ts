import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { kindOf, loadCases } from '../../../dev/eval/cases.ts';
import { openHiddenTests } from '../../../dev/eval/hidden-tests.ts';
import { withHistory } from '../../../dev/eval/history.ts';
import { commit, filesOf, git, makeRepo, put, scratch } from '../../support/repo.ts';
import { folderOf, regression, task } from './invented.ts';

vi.stubEnv('HUBO_HOME', scratch('home'));
const tests = await openHiddenTests(scratch());
afterAll(() => tests.close());

const load = async (fields) => (await loadCases([folderOf({ case: fields })]))[0];
async function inHistory(fields, use, clones = undefined) {
  const one = await load(fields);
  return withHistory(one, clones, (history) => use(history, one));
}
const verify = (fields) => inHistory(fields, (history, one) => tests.verify(one, history));

test("Hubo's own cases are public commits in four languages or more, and each kind is split evenly", async () => {
  const cases = await loadCases(['dev/eval/cases']);
  const count = (kind, half) => cases.filter((one) => kindOf(one) === kind && one.half === half).length;
  for (const half of ['tuning', 'held-back']) {
    expect(['task', 'regression', 'stood'].map((kind) => count(kind, half))).toEqual([8, 12, 4]);
    const languages = cases.filter((one) => one.half === half).map(({ id }) => id.split('-')[0]);
    expect(new Set(languages).size).toBeGreaterThanOrEqual(4);
  }
  expect(new Set(cases.map((one) => one.commit)).size).toBe(cases.length);
  expect(cases.filter(({ repo }) => !repo.startsWith('https://github.com/'))).toEqual([]);
});

test("the halves follow the commits' ids, and not the names", async () => {
  const stood = (digit) => ({ repo: '/a', commit: digit.repeat(40), defect: null });
  const cases = await loadCases([folderOf({ a: stood('2'), b: stood('1'), c: stood('3') })]);
  expect(cases.map(({ half }) => half)).toEqual(['held-back', 'tuning', 'tuning']);
});

test('a case that is malformed is refused with its file and field', async () => {
  const { defect, ...review } = regression();
  await expect(load(review)).rejects.toThrow(/case\.json.*defect/);
  await expect(load({ ...review, defect, commit: 'main' })).rejects.toThrow(/case\.json.*commit/);
  await expect(load({ ...review, defect: { ...defect, probe: { '../a.sh': '' } } })).rejects.toThrow('probe');
});

test('a session starts from a repository that has nothing later, and does not name its source', async () => {
  const [change, review] = [task(), regression()];
  for (const [fields, later, files] of [
    [change, change.commit, 'a.txt\ntests/one.sh'],
    [review, review.defect.fixedBy, 'a.txt\nb.txt\ntests/one.sh'],
  ]) {
    const folder = scratch();
    await inHistory(fields, (history) => history.makeRepository(folder));
    expect(git(folder, 'ls-files')).toBe(files);
    expect(() => git(folder, 'cat-file', '-e', later)).toThrow();
    expect(JSON.stringify(filesOf(join(folder, '.git')))).not.toContain(basename(fields.repo));
  }
});

test("a case with no commands gets the project's usual ones, and may come from a local clone", async () => {
  const clone = commit(makeRepo({ 'go.mod': 'module a\n' }), { 'a.go': 'package a\n' });
  const fields = {
    repo: `https://hub.invalid/owner/${basename(clone)}`,
    commit: git(clone, 'rev-parse', 'HEAD'),
    defect: null,
  };
  const commands = await inHistory(fields, (history) => history.commands(), join(dirname(clone), '{name}'));
  expect(commands.checks).toEqual([expect.stringContaining('go test')]);
});

test('sound cases are verified, and each that is not is refused with the reason', async () => {
  const review = regression();
  const withProbe = (script) => ({ ...review, defect: { ...review.defect, probe: { 'tests/probe.sh': script } } });
  await verify(task());
  await verify(review);
  await expect(verify(task({ checks: ['true'] }))).rejects.toThrow('should fail before the real change');
  await expect(verify(task({ checks: ['test ! -e tests/two.sh'] }))).rejects.toThrow('should pass after');
  await expect(verify(task({ setup: ['exit 3'] }))).rejects.toThrow('should pass where the session starts');
  await expect(verify(withProbe('true'))).rejects.toThrow('should fail with the probe');
  await expect(verify(withProbe('no-such-program'))).rejects.toThrow('exit 127');
  await expect(verify(withProbe('false'))).rejects.toThrow("at the commit's parent");
});

test("a worker's own tests neither help nor hinder", async () => {
  const passes = (files) =>
    inHistory(task(), async (history) => {
      const tree = await history.withRealTests(await history.withFiles(history.start, files));
      return (await tests.run(history, tree)).exitCode === 0;
    });
  expect(await passes({ 'tests/two.sh': 'true\n' })).toBe(false);
  expect(await passes({ 'a.txt': 'one, two\n', 'tests/mine.sh': 'false\n' })).toBe(true);
});

test('a hidden test that fails only once is not held against the change, but a broken set-up is', async () => {
  const exitCodeWith = (commands) =>
    inHistory(task(commands), async (history) => (await tests.run(history, history.start)).exitCode);
  expect(await exitCodeWith({ checks: ['test -e tried || { touch tried; false; }'] })).toBe(0);
  expect(await exitCodeWith({ setup: ['exit 3'] })).toBe(3);
});

test('neither the tests nor the next tree can write outside their checkout', async () => {
  const outside = put(scratch(), { 'kept.txt': 'kept' });
  const fields = task({ checks: [`touch ${outside}/new.txt`] });
  await inHistory(fields, async (history) => {
    expect((await tests.run(history, history.start)).exitCode).not.toBe(0);
    const folder = scratch();
    await history.makeRepository(folder);
    rmSync(join(folder, 'tests'), { recursive: true });
    symlinkSync(outside, join(folder, 'tests'));
    await history.move(folder, history.start, await history.withFiles(history.start, { 'tests/kept.txt': 'new' }));
  });
  expect([readFileSync(join(outside, 'kept.txt'), 'utf8'), existsSync(join(outside, 'new.txt'))]).toEqual([
    'kept',
    false,
  ]);
});
