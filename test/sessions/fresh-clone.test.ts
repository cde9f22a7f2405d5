import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bash, clear, object, report, respond, write } from '../../demo/replies.ts';
import { makeRepo, put } from '../support/repo.ts';
import { refusal, useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const change = write('a.txt', 'two\n');

test('the result says why a fresh clone could fail where the checks passed', async () => {
  const repo = makeRepo({
    '.gitignore': 'vendor\n',
    '.gitattributes': '* text=auto\n',
    'source.txt': 'good\n',
    'generated.txt': 'good\n',
    'test/a.sh': 'false\n',
  });
  put(repo, { 'vendor/pad': '' });
  const worker = [
    write('source.txt', 'bad\n'),
    write('setup.py', 'patch()\n'),
    bash('pwd > place.txt'),
    write('crlf.txt', 'a\r\n'),
    report(),
  ];
  const setup = ['echo true > test/a.sh'];
  const checks = [
    'cp source.txt generated.txt',
    'grep -q good generated.txt && ls vendor/pad',
    'git archive HEAD > /dev/null',
  ];
  const { result } = await (await hubo.begin({ worker, reviewer: [clear()] }, { repo, setup, checks })).agreed();
  expect(result.limitationDetails.map(({ kind }) => kind)).toEqual([
    'check_rewrote_files',
    'copied_dependencies',
    'names_checkout',
    'setup_rewrote_tests',
    'runs_before_tests',
    'line_ends_normalised',
  ]);
});

test.each([
  ['the times of its files', '[ a.txt -nt z.txt ] || cmp a.txt z.txt'],
  ['the change being uncommitted', '[ "$(git show HEAD:a.txt)" = one ]'],
])('a check that passes only because of %s must be ruled on', async (_, script) => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'z.txt': 'one\n', 'check.sh': `${script}\n` });
  const reviewer = [clear(), clear({ H1: 'WITHDRAWN' })];
  const worker = [change, report()];
  const { result } = await (await hubo.begin({ worker, reviewer }, { repo, checks: ['sh check.sh'] })).agreed();
  expect(result.limitationDetails).toMatchObject([{ kind: 'weakening_accepted', concern: 'fresh_clone' }]);
});

test('the result says that a check of commit messages has not seen the one that is delivered', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'check.sh': '! git log -1 --format=%s | grep WIP\n' });
  const worker = [change, report({ commitMessage: 'WIP' })];
  const { result } = await (
    await hubo.begin({ worker, reviewer: [clear()] }, { repo, checks: ['sh check.sh'] })
  ).agreed();
  expect(result.limitationDetails).toMatchObject([{ kind: 'reads_commit_message', commands: ['sh check.sh'] }]);
});

test("a package that only the user's copy has must be ruled on, and its finding closes once it is declared", async () => {
  const repo = makeRepo({ '.gitignore': 'vendor\n', 'declared.txt': 'pad\n', 'used.txt': 'pad\n' });
  put(repo, { 'vendor/pad': '', 'vendor/stray': '' });
  const run = await hubo.begin(
    {
      worker: [write('used.txt', 'stray\n'), report(), write('declared.txt', 'stray\n'), respond({ H1: 'FIXED' })],
      reviewer: [clear(), object({ H1: 'OPEN' }), clear({ H1: 'CLOSED' })],
    },
    { repo, setup: ['mkdir -p vendor && touch vendor/$(cat declared.txt)'], checks: ['ls vendor/$(cat used.txt)'] },
  );
  const { findings, result } = await run.agreed();
  expect(run.result('reviewer', 0)).toEqual(refusal('H1'));
  expect([findings[0].claim, result.limitations]).toEqual([expect.stringContaining('fresh clone'), []]);
});

test.each([
  ['a fresh set-up', ['true'], []],
  ['an edit that is not the cause', [], [write('a.txt', 'three\n'), respond({ H1: 'FIXED' })]],
])('a check that fails by chance and passes after %s is disclosed', async (_, setup, mending) => {
  // The first request is that of the baseline run.
  let requests = 0;
  const dice = createServer((_, response) => response.on('error', () => {}).end(++requests === 2 ? '1' : '0'));
  await once(dice.listen(0, '127.0.0.1'), 'listening');
  const { port } = dice.address();
  put(hubo.service.home, { 'config.json': JSON.stringify({ sandbox: { localPorts: [port] } }) });
  onTestFinished(() => {
    rmSync(join(hubo.service.home, 'config.json'));
    dice.close().closeAllConnections();
  });
  const checks = [`node -e "fetch('http://127.0.0.1:${port}').then((got) => got.json()).then(process.exit)"`];
  const run = await hubo.begin({ worker: [change, report(), ...mending], reviewer: [clear()] }, { setup, checks });
  expect((await run.agreed()).result.limitationDetails.map(({ kind }) => kind)).toEqual(['flaky_check']);
});
