import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bash, clear, held, read, report, write } from '../../demo/replies.ts';
import { makeRepo, put, scratch } from '../support/repo.ts';
import { useHubo } from '../support/sessions.ts';

// With this `cp`, dependencies are copied only while there is no file called `hold` beside it.
const bin = put(scratch(), {
  cp: '#!/bin/sh\nwhile [ -e "$(dirname "$0")/hold" ]; do sleep 0.1; done\ncommand -p cp "$@"\n',
});
chmodSync(join(bin, 'cp'), 0o755);
const hubo = useHubo({ env: { PATH: `${bin}:${process.env.PATH}` } });

test('a file of the snapshot is read before the checkout is made, and any other waits for that', async () => {
  const repo = put(makeRepo({ 'src/a.txt': 'one\n', '.gitignore': 'node_modules\n' }), { 'node_modules/b': 'b\n' });
  const release = () => rmSync(join(bin, 'hold'), { force: true });
  put(bin, { hold: '' });
  onTestFinished(release);
  const second = held(read('node_modules/b'));
  const worker = [read('src/a.txt'), second, read('src/a.txt'), write('src/a.txt', 'two\n'), report()];
  const run = await hubo.begin({ worker, reviewer: [clear()] }, { repo });
  await second.asked;
  second.release();
  release();
  await run.agreed();
  const [early, dependency, late] = [0, 1, 2].map((step) => run.result('worker', step).text);
  expect([early, dependency, late]).toEqual([expect.stringMatching(/one$/), expect.stringMatching(/b$/), early]);
});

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
