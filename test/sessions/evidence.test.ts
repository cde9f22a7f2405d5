import { expect, test } from 'vitest';
import { bash, clear, finding, object, raise, read, report, respond, together, write } from '../../demo/replies.ts';
import { makeRepo } from '../support/repo.ts';
import { refusal, statusesOf, useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const change = write('a.txt', 'two\n');
const proven = (command, files) => raise(finding('Not right.', { proof: { command, files } }));

test('a proof must fail, holds the finding open until it passes, and marks it as proven in every output', async () => {
  const files = [{ path: 'proofs/it.sh', content: 'cat a.txt; grep -q right a.txt\n' }];
  const run = await hubo.begin({
    worker: [
      change,
      report(),
      write('a.txt', 'wrong\n'),
      respond({ 'R1.1': 'FIXED' }),
      write('a.txt', 'right\n'),
      respond({ 'R1.1': 'FIXED' }),
    ],
    reviewer: [
      proven('true'),
      proven('no-such-program'),
      proven('false', [{ path: '../out', content: '' }]),
      proven('sh proofs/it.sh', files),
      clear({ 'R1.1': 'CLOSED' }),
    ],
  });
  const session = await run.agreed();
  expect([0, 1, 2].map((at) => run.result('reviewer', at))).toEqual([
    refusal('passes'),
    refusal('exit 127'),
    refusal('../out'),
  ]);
  expect(run.heard('worker', 2)).toContain(files[0].content);
  expect(run.result('worker', 3)).toEqual(refusal('wrong'));
  expect([session.findings[0].proven, session.result.files]).toEqual([true, ['a.txt']]);
  expect(await hubo.service.client.transcript(run.id)).toContain('| proven');
});

test('a closed finding whose proof fails again goes back to the worker, and dropping a proof is disclosed', async () => {
  const rulings = [
    { id: 'R1.1', status: 'CLOSED', evidence: 'Mended again.' },
    { id: 'R2.1', status: 'CLOSED', evidence: 'My proof was wrong.', proof: null },
  ];
  const run = await hubo.begin({
    worker: [
      change,
      report(),
      write('a.txt', 'right\n'),
      respond({ 'R1.1': 'FIXED' }),
      write('a.txt', 'other\n'),
      respond({ 'R2.1': 'PUSHBACK' }),
      write('a.txt', 'right again\n'),
      respond({ 'R1.1': 'FIXED' }),
    ],
    reviewer: [
      proven('grep -q right a.txt'),
      object({ 'R1.1': 'CLOSED' }, { findings: [finding('More.', { proof: { command: 'false' } })] }),
      clear({}, { rulings }),
    ],
  });
  const { result, findings } = await run.agreed();
  expect(result.limitations.join()).toContain('dropped the proof of R2.1');
  expect(run.heard('worker', 6)).toMatch(/proofs fail again:\nR1\.1/);
  expect(findings[0].history.map(({ action }) => action)).toEqual([
    'RAISED',
    'FIXED',
    'CLOSED',
    'REOPENED',
    'FIXED',
    'CLOSED',
  ]);
});

test('a location must exist, though its file may have been deleted', async () => {
  const at = (path, line) => raise(finding('Wrong.', { location: { path, line } }));
  const run = await hubo.begin({
    worker: [bash('rm a.txt'), report(), respond({ 'R1.1': 'PUSHBACK' })],
    reviewer: [at('b.txt', 1), at('a.txt', 2), at('./a.txt', 1), clear({ 'R1.1': 'WITHDRAWN' })],
  });
  expect((await run.agreed()).findings[0].location).toEqual({ path: 'a.txt', line: 1 });
  expect([run.result('reviewer', 0), run.result('reviewer', 1)]).toEqual([refusal('b.txt'), refusal('no line 2')]);
});

test('a file that did not fit counts as seen only once the model has read all of it', async () => {
  const page = (offset) => read('a.txt', { offset, limit: 1000 });
  const run = await hubo.begin({
    worker: [bash('seq -f "%040g" 3000 > a.txt'), report()],
    reviewer: [together(page(1), page(2001)), clear(), together(page(1001), clear()), clear()],
  });
  expect((await run.agreed()).result.limitations.join()).not.toContain('skipped');
  expect([run.result('reviewer', 1), run.result('reviewer', 2, 1)]).toEqual([refusal('a.txt'), refusal('a.txt')]);
});

test('of 300 changed files each is shown or named, and those that were skipped are in the result', async () => {
  const run = await hubo.begin({
    worker: [bash('mkdir gen; for n in $(seq 300); do seq -f "line %g of $n" 40 > gen/$n.txt; done'), report()],
    reviewer: [clear(), clear({}, { skipped: [{ path: 'gen/', reason: 'Generated.' }] })],
  });
  const { result } = await run.agreed();
  const named = /<hubo-not-shown[^>]*>\n([^<]*)\n</.exec(run.heard('reviewer', 0))[1].split('\n');
  expect(result.files.filter((path) => !run.heard('reviewer', 0).includes(path))).toEqual([]);
  expect(result.limitations.filter((line) => line.includes('skipped'))).toEqual([
    `The reviewer skipped ${named.length} files (gen/): Generated.`,
  ]);
});

test('a removed test is ruled on before the worker answers, and disclosed', async () => {
  const repo = makeRepo({ 'sum.test.js': "test('adds', () => {});\n" });
  const run = await hubo.begin(
    { worker: [bash('rm sum.test.js'), report()], reviewer: [clear(), clear({ H1: 'WITHDRAWN' })] },
    { repo },
  );
  expect((await run.agreed()).result.limitations.join()).toContain('sum.test.js');
  expect(run.result('reviewer', 0)).toEqual(refusal('H1'));
});

test('a folder or a bare pattern protects every file that it covers, even from being moved', async () => {
  const repo = makeRepo({
    'spec/deep/a.md': 'a\n',
    'pkg/x.lock': 'x\n',
    'hubo.json': '\ufeff{"protect": ["spec/", "*.lock"]}\r\n',
  });
  const run = await hubo.begin(
    {
      worker: [
        bash('mv spec/deep/a.md .; echo y > pkg/x.lock'),
        report(),
        bash('rm a.md; git checkout HEAD spec pkg'),
        respond({ H1: 'FIXED', H2: 'FIXED' }),
      ],
      reviewer: [clear()],
    },
    { repo },
  );
  expect(statusesOf((await run.agreed()).findings)).toEqual({ H1: 'closed', H2: 'closed' });
});
