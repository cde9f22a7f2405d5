import { expect, test } from 'vitest';
import {
  bash,
  call,
  clear,
  critique,
  finding,
  held,
  object,
  report,
  respond,
  say,
  together,
  write,
} from '../../demo/replies.ts';
import { makeRepo, put } from '../support/repo.ts';
import { until } from '../support/service.ts';
import { refusal, statusesOf, useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const review = (scripts, request) =>
  hubo.begin(scripts, {
    mode: 'review',
    task: 'Review it.',
    repo: put(makeRepo(), { 'a.txt': 'changed\n' }),
    ...request,
  });
const delegate = (task) => call('delegate', { task });

test('the result is the review that the critic has corrected, as text and as SARIF', async () => {
  const run = await review({
    reviewer: [
      report({
        findings: [
          finding('A false alarm.'),
          finding('See [x](http://x.test).', { proof: { command: 'grep -q one a.txt' } }),
        ],
      }),
      respond({ 'C1.1': 'WITHDRAWN' }, { withdrawn: ['F1'] }),
    ],
    critic: [object({}, { critiques: [critique('F1', 'It cannot happen.')] }), clear({ 'C1.1': 'CLOSED' })],
  });
  const session = await run.agreed();
  expect(statusesOf([...session.findings, ...session.critiques])).toEqual({
    F1: 'withdrawn',
    F2: 'open',
    'C1.1': 'closed',
  });
  const [canonical] = (await hubo.service.client.transcript(run.id)).split('REVIEWER/CRITIC EXCHANGE TRANSCRIPT');
  expect([canonical.includes('F2 | high | a.txt:1'), canonical.includes('F1')]).toEqual([true, false]);
  expect(JSON.parse(await hubo.service.client.sarif(run.id)).runs[0].results).toMatchObject([
    { level: 'error', message: { text: expect.stringContaining('\\[x\\](') }, properties: { id: 'F2', proven: true } },
  ]);

  hubo.model.script({
    tag: 'Fix what the review found',
    worker: [write('a.txt', 'one\n'), report()],
    reviewer: [clear()],
  });
  const { id } = await hubo.service.client.start({ from: run.id });
  expect(await hubo.service.client.get(id, 60)).toMatchObject({
    status: 'agreed',
    task: expect.stringMatching(/F2 \(high, a\.txt:1, proven\): .*\nEvidence: .*\nRequired: /),
  });
});

test('a long text must be paged to its end before the first report', async () => {
  const text = `${'A line of the plan, which is long.\n'.repeat(3000)}The last line.`;
  const offsetIn = ({ prompt }) => Number(/offset (\d+)/.exec(prompt.parts.at(-1).text)?.[1] ?? 1);
  const reviewer = (index, request) =>
    index === 0 || request.prompt.parts.at(-1).text.includes('The last line.')
      ? report()
      : call('diff', { offset: offsetIn(request) });
  const run = await review({ reviewer, critic: [clear()] }, { repo: undefined, target: { text } });
  expect((await run.agreed()).result.limitations).toEqual([]);
  expect(run.result('reviewer', 0)).toEqual(refusal('target'));
});

test("specialists run in parallel, cannot write, and spend the session's budget", async () => {
  const [first, second] = [
    held(write('a.txt', 'spoilt')),
    held({ ...bash('true'), usage: { output_tokens: 1_000_000 } }),
  ];
  const run = await review(
    {
      reviewer: [together(delegate('Part one.'), delegate('Part two.')), report()],
      delegates: { 'Part one.': [first, say('One is sound.')], 'Part two.': [second, say('Two is sound.')] },
      critic: [clear()],
    },
    { budget: { usd: 5 } },
  );
  await Promise.all([first.asked, second.asked]);
  for (const reply of [first, second]) reply.release();
  await run.decide(await run.waits('budget'), { budget: { usd: 100 } });
  expect((await run.agreed()).usage.requests).toBe(7);
  expect(run.result('Part one.', 0)).toEqual(refusal('no tool called write'));
  expect([0, 1].map((at) => run.result('reviewer', 0, at).text.slice(0, 3))).toEqual(['One', 'Two']);
});

test("the worker's delegates take turns, and their commands are in its report", async () => {
  const run = await hubo.begin({
    worker: [together(delegate('Part one.'), delegate('Part two.')), report()],
    delegates: {
      'Part one.': [bash('sleep 0.3; echo 1 >> a.txt'), say('Done.')],
      'Part two.': [bash('echo 2 >> a.txt'), say('Done.')],
    },
    reviewer: [clear()],
  });
  await run.agreed();
  expect(run.delivered()).toBe('one\n1\n2');
  expect(await hubo.service.client.transcript(run.id)).toContain('echo 2 >> a.txt | exit 0');
});

test('cancelling a session stops its delegate', async () => {
  const { client } = hubo.service;
  const run = await hubo.begin({ worker: [delegate('Wait.')], delegate: [bash('sleep 100')] });
  await until('the command', async () => (await client.get(run.id)).progress?.doing.includes('sleep'));
  await client.cancel(run.id);
  expect((await run.settles('cancelled')).usage.requests).toBe(2);
});

test('files that a specialist changes are not visible to its parent', async () => {
  const run = await review({
    reviewer: [delegate('Try it.'), bash('cat a.txt'), report()],
    delegate: [bash('echo spoilt > a.txt'), say('Tried.')],
    critic: [clear()],
  });
  await run.agreed();
  expect(run.result('reviewer', 1).text).toContain('changed');
});

test('a review of a plan can be followed up in a repository, and the worker gets the plan', async () => {
  const plan = await review(
    { reviewer: [report()], critic: [clear()] },
    { repo: undefined, target: { text: 'The plan.' } },
  );
  await plan.agreed();
  expect(plan.heard('critic')).toContain('not in your checkout');
  const work = await hubo.begin(
    { worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] },
    { from: plan.id },
  );
  await work.agreed();
  expect([work.delivered(), work.heard('worker')]).toEqual(['two', expect.stringContaining('The plan.')]);
});

test("every review in a chain of follow-ups looks at the first session's change", async () => {
  let last = await hubo.begin({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
  for (const _ of ['first', 'second']) {
    await last.agreed();
    last = await review({ reviewer: [report()], critic: [clear()] }, { repo: undefined, from: last.id });
  }
  await last.agreed();
  expect(last.heard('reviewer')).toContain('-one\n+two');
});
