import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, clear, report, write } from '../../demo/replies.ts';
import { makeRepo } from '../support/repo.ts';
import { until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo({ config: { retention: { checkoutMinutes: 0, waitingCheckoutMinutes: 0, recordDays: 1e-9 } } });

test('retention keeps a session whose change was never delivered, and a waiting one without its checkouts', async () => {
  const { service } = hubo;
  const scripts = { worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] };
  const [begin, goOn] = [bash('echo mine > notes.log; echo two > a.txt'), bash('cat notes.log a.txt')];
  const waiting = await hubo.begin(
    { worker: [begin, report({ question: { text: 'Which?' } }), goOn, report()], reviewer: [clear()] },
    { repo: makeRepo({ 'a.txt': 'one\n', '.gitignore': '*.log\n' }), deliver: 'none' },
  );
  const undelivered = await hubo.begin(scripts, { deliver: 'none' });
  const [question] = await Promise.all([waiting.waits('question'), undelivered.agreed()]);
  const delivered = await hubo.begin(scripts);
  const has = ({ id }, path = '') => existsSync(join(service.home, 'workspaces', id, path));
  await until(
    'the delivered one to go',
    async () => (await service.http('GET', `/sessions/${delivered.id}`)).status === 404,
  );

  expect([has(delivered), delivered.delivered()]).toEqual([false, 'two']);
  expect(has(undelivered, 'checkouts')).toBe(false);
  expect((await service.client.apply(undelivered.id)).result.applied).toBe(true);

  await until('the checkouts to be given back', () => !has(waiting, 'checkouts/author'));
  await waiting.decide(question, { text: 'That one.' });
  await waiting.agreed();
  expect(waiting.result('worker', 2).text).toBe('mine\ntwo\n[exit 0]');
});
