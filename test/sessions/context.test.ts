import { expect, test } from 'vitest';
import { faults } from '../../demo/faults.ts';
import { after, bash, clear, finding, object, raise, report, respond, write } from '../../demo/replies.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo(({ url }) => ({
  config: {
    engines: {
      small: { type: 'anthropic', model: 'small', baseUrl: url, apiKeyEnv: 'ANTHROPIC_API_KEY', contextTokens: 12_000 },
    },
  },
}));
const CLAIM = 'The claim, word | for\nword.';
const noise = Array.from({ length: 10 }, (_, at) => bash(`seq 1500 # ${at}`));
const longAnswer = {
  worker: [
    report({ question: { text: 'Which word?' } }),
    write('a.txt', 'two\n'),
    report(),
    respond({ 'R1.1': 'PUSHBACK', 'R1.2': 'PUSHBACK' }),
    ...noise,
    respond({ 'R1.1': 'PUSHBACK' }),
  ],
  reviewer: [
    raise(finding(CLAIM), finding('Mistaken.')),
    object({ 'R1.1': 'OPEN', 'R1.2': 'WITHDRAWN' }),
    clear({ 'R1.1': 'WITHDRAWN' }),
  ],
};

test.each([
  ["near the limit, with the model's summary", { summary: 'I counted a lot.' }, 'small'],
  ['near the limit, when the model gives no summary', { summary: '' }, 'small'],
  ['when the API says that the prompt is too long', {}, 'default'],
])('a role continues in a new context %s', async (_, options, author) => {
  const run = await hubo.begin(
    { ...longAnswer, ...options, contextTokens: 12_000 },
    { task: 'The very task.', engines: { author } },
  );
  await run.decide(await run.waits('question'), { text: 'The very answer.' });
  await run.agreed();
  expect(run.answered('worker')).toEqual(longAnswer.worker.map((_, index) => index));
  for (const kept of [
    'has been renewed',
    'The very task.',
    'The very answer.',
    CLAIM,
    'R1.2 (withdrawn): Mistaken.',
    'Answer R1.1',
    options.summary ?? '',
  ]) {
    expect(run.heard('worker')).toContain(kept);
  }
});

test('a task that can never fit waits for another engine, and is not retried forever', async () => {
  const worker = [after(Array(4).fill(faults.tooLong), write('a.txt', 'two\n')), report()];
  const run = await hubo.begin({ worker, reviewer: [clear()] });
  await run.decide(await run.waits('blocked'), { amend: { engines: { author: 'small' } } });
  await run.agreed();
  expect(run.delivered()).toBe('two');
});

test('reasoning that the API no longer accepts is left out from then on', async () => {
  const run = await hubo.begin({
    worker: [write('a.txt', 'two\n'), after([faults.staleReasoning], bash('true')), report()],
    reviewer: [clear()],
  });
  await run.agreed();
  expect(run.answered('worker')).toEqual([0, 1, 2]);
});
