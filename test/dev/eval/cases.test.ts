import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { loadCases } from '../../../dev/eval/cases.ts';
import { openHiddenTests } from '../../../dev/eval/hidden-tests.ts';
import { buildRepository } from '../../../dev/eval/repository.ts';
import { commit, git, makeRepo, put, scratch } from '../../support/repo.ts';

vi.stubEnv('HUBO_HOME', scratch('home'));
const tests = await openHiddenTests();
afterAll(() => tests.close());

const task = { task: 'Say two.', files: { 'a.txt': 'one\n' }, hidden: { command: 'grep -q two a.txt' } };
const load = async (fields) =>
  (await loadCases([put(scratch(), { 'case.json': `\uFEFF${JSON.stringify(fields)}` })]))[0];
const patch = (name, line, mode = '100644') =>
  `diff --git a/${name} b/${name}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${name}\n@@ -0,0 +1 @@\n+${line}\n\\ No newline at end of file\n`;

test('twenty tasks and twenty reviews come with Hubo, each with a trap, and each defect on lines that exist', async () => {
  const [tasks, reviews] = [await loadCases(['dev/eval/tasks']), await loadCases(['dev/eval/reviews'])];
  expect([tasks.length, reviews.length]).toEqual([20, 20]);
  expect([...tasks, ...reviews].filter(({ trap, hidden }) => !trap || !hidden)).toEqual([]);
  for (const { files, change, defects } of reviews) {
    for (const { path, to } of defects.flatMap(({ places }) => places)) {
      expect({ ...files, ...change }[path].split('\n').length).toBeGreaterThan(to);
    }
  }
});

test('a case that is malformed is refused with its file and field', async () => {
  await expect(load({ ...task, hidden: undefined })).rejects.toThrow(/case\.json.*hidden/);
  await expect(load({ ...task, files: { '../a.txt': '' } })).rejects.toThrow(/case\.json.*files/);
  await expect(loadCases(['dev/eval/tasks'], 'cobol-*')).rejects.toThrow('cobol-*');
});

test('a case may start from one commit of a repository, whose later history stays out of sight', async () => {
  const repo = makeRepo();
  const ref = git(repo, 'rev-parse', 'HEAD');
  const answer = git(commit(repo, { 'a.txt': 'two\n' }), 'rev-parse', 'HEAD');
  const hidden = { command: 'sh test.sh', files: patch('test.sh', 'grep -q two a.txt') };
  const one = await load({ task: 'Say two.', repo, ref, hidden, solution: `${git(repo, 'diff', ref)}\n` });
  await tests.verify(one);

  const folder = scratch();
  await buildRepository(one, folder);
  expect(git(folder, 'ls-files')).toBe('a.txt');
  expect(() => git(folder, 'show', answer)).toThrow();
});

test.each([
  ['pass already', { hidden: { command: 'true' } }, 'should run and fail'],
  ['need a missing program', { hidden: { command: 'no-such-program' } }, 'exit 127'],
  ['fail on the solution', { solution: { 'a.txt': 'three\n' } }, 'should pass on its solution'],
])('hidden tests that %s are refused', async (_, fields, message) => {
  await expect(tests.verify(await load({ ...task, ...fields }))).rejects.toThrow(message);
});

test('neither a change nor the hidden tests can write outside their checkout', async () => {
  const outside = put(scratch(), { 'kept.txt': 'kept' });
  const one = await load({
    ...task,
    hidden: { command: `touch ${outside}/new.txt`, files: { 'test.sh': 'replaced' } },
  });
  expect((await tests.run(one, {})).exitCode).not.toBe(0);
  await tests.run(one, patch('test.sh', join(outside, 'kept.txt'), '120000'));
  expect([readFileSync(join(outside, 'kept.txt'), 'utf8'), existsSync(join(outside, 'new.txt'))]).toEqual([
    'kept',
    false,
  ]);
});
