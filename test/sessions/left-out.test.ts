import { expect, test } from 'vitest';
import { bash, clear, report, together, write } from '../../demo/replies.ts';
import { makeRepo } from '../support/repo.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const reviewer = [clear()];

test('what a check leaves behind is not in the change unless the worker keeps it', async () => {
  const repo = makeRepo({
    'a.txt': 'one\n',
    'check.sh': 'sh part.sh\ntouch wanted.txt deps.lock\n',
    'part.sh': 'date > result.txt\n',
  });
  const worker = [
    bash('sh part.sh'),
    bash('echo two > mine.txt && sh check.sh && cat result.txt'),
    bash('git add wanted.txt; cat result.txt'),
    report(),
  ];
  const run = await hubo.begin({ worker, reviewer }, { repo, checks: ['sh check.sh'] });
  const { result } = await run.agreed();
  expect(run.result('worker', 0).text).toMatch(/Left out.*result\.txt.*git add/);
  expect(run.result('worker', 2).text).toContain('[exit 0]');
  expect(result.files).toEqual(['deps.lock', 'mine.txt', 'wanted.txt']);
  expect(result.limitations.join()).not.toContain('result.txt');
});

test('the leftovers of a check that only the report names are left out before the review, and disclosed', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'verify.sh': 'date > result.txt\n' });
  const worker = [bash('sh verify.sh'), write('a.txt', 'two\n'), report({ checks: ['sh verify.sh'] })];
  const run = await hubo.begin({ worker, reviewer }, { repo });
  const { result } = await run.agreed();
  expect(result.files).toEqual(['a.txt']);
  expect(result.limitations.join()).toContain('result.txt');
  expect(run.heard('reviewer')).not.toContain('b/result.txt');
});

test('new source that git ignores is named to the worker and the user, until it is moved', async () => {
  const repo = makeRepo({ '.gitignore': 'lib/\ndist/\n' });
  const worker = [
    bash('mkdir -p web/lib dist; echo 1 > web/lib/shell.js; echo 1 > web/lib/moved.js; echo 1 > dist/built.js'),
    write('web/lib/written.js', '1\n'),
    write('hidden.py', '1\n'),
    bash('echo hidden.py >> .gitignore; mv web/lib/moved.js web'),
    report(),
  ];
  const run = await hubo.begin({ worker, reviewer }, { repo });
  const { result } = await run.agreed();
  expect(run.result('worker', 0).text).toMatch(/Git ignores.*web\/lib\/shell\.js/);
  expect(run.result('worker', 1).text).toContain('ignored');
  expect(run.result('worker', 3).text).toMatch(/Git ignores.*hidden\.py/);
  expect(result.limitations.join()).toContain(': web/lib/shell.js, web/lib/written.js, hidden.py.');
  expect(result.files).toEqual(['.gitignore', 'web/moved.js']);
});

test('what is left out in the same reply as the report, unread by the worker, is disclosed', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'check.sh': 'date > result.txt\n' });
  const worker = [together(bash('sh check.sh'), report())];
  const run = await hubo.begin({ worker, reviewer }, { repo, checks: ['sh check.sh'] });
  expect((await run.agreed()).result.limitations.join()).toContain('result.txt');
});
