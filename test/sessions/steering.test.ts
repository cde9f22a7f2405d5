import { expect, test } from 'vitest';
import { clear, edit, finding, held, raise, read, report, respond, write } from '../../demo/replies.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo();
const change = write('a.txt', 'two\n');

test("a note reaches the very next call, and the worker's last commit message is kept", async () => {
  const thinking = held(change);
  const run = await hubo.begin({
    worker: [
      thinking,
      report({ commitMessage: 'fix: two' }),
      respond({ 'R1.1': 'PUSHBACK' }, { summary: 'Says two.' }),
    ],
    reviewer: [raise(finding('Why?')), clear({ 'R1.1': 'WITHDRAWN' })],
  });
  await thinking.asked;
  await hubo.service.client.note(run.id, 'Keep it short.');
  thinking.release();
  expect(await run.agreed()).toMatchObject({ round: 2, result: { summary: 'Says two.', commitMessage: 'fix: two' } });
  expect(run.heard('worker', 1)).toContain('Keep it short.');
});

test.each([
  ['one call', [edit('a.txt', 'absent', 'x')], 3],
  ['two calls by turns', [read('a.txt'), read('b.txt')], 6],
])(
  'a role that repeats %s is reminded, is stopped at ten, and starts afresh after a decision',
  async (_, steps, reminded) => {
    const worker = [...Array.from({ length: 12 }, (_, at) => steps[at % steps.length]), report()];
    const run = await hubo.begin({ worker, reviewer: [clear()] });
    const escalation = await run.waits('blocked');
    expect([escalation.cause.kind, run.answered('worker').length]).toEqual(['role_stuck', 10]);
    expect([reminded - 1, reminded].map((at) => run.heard('worker', at).includes('You are repeating'))).toEqual([
      false,
      true,
    ]);
    await run.decide(escalation);
    await run.agreed();
  },
);
