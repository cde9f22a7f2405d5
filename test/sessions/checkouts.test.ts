import { expect, test } from 'vitest';
import { bash, clear, report, write } from '../../demo/replies.ts';
import { makeRepo, put } from '../support/repo.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo();

test('each role can stash a change that has new files, and get it back', async () => {
  const repo = put(makeRepo(), { 'mine.txt': 'untracked\n' });
  const compare = [bash('git stash -q && cat *.txt && git stash pop -q'), bash('git diff --name-status')];
  const edits = [write('a.txt', 'two\n'), write('new.txt', 'new\n')];
  const run = await hubo.begin(
    {
      worker: [...edits, ...compare, bash('git -C . stash -u'), bash('git stash pop'), report()],
      reviewer: [...compare, clear()],
    },
    { repo },
  );
  expect((await run.agreed()).result.files).toEqual(['a.txt', 'new.txt']);
  for (const [role, first] of [
    ['worker', 2],
    ['reviewer', 0],
  ]) {
    expect(run.result(role, first).text).toBe('one\nuntracked\n[exit 0]');
    expect(run.result(role, first + 1).text).toBe('M\ta.txt\nA\tnew.txt\n[exit 0]');
  }
  expect(run.result('worker', 4).text).toContain('[exit 0]');
});

test('the worker is told when a file that it writes is no part of the change', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', '.gitignore': 'lib/\n' });
  const worker = [write('src/lib/new.js', 'new\n'), write('a.txt', 'one\n'), write('a.txt', 'two\n'), report()];
  const run = await hubo.begin({ worker, reviewer: [clear()] }, { repo });
  await run.agreed();
  const wasTold = (step) => run.result('worker', step).text.includes('no part of the change');
  expect([0, 1, 2].map(wasTold)).toEqual([true, false, false]);
});
