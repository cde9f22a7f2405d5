import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clear, report, write } from '../../demo/replies.ts';
import { until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo({ config: { retention: { checkoutMinutes: 0, recordDays: 1e-9 } } });

test('retention keeps a waiting session, and one whose change was never delivered', async () => {
  const { service } = hubo;
  const scripts = { worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] };
  const waiting = await hubo.begin({ worker: [report({ question: { text: 'Which?' } })] });
  const undelivered = await hubo.begin(scripts, { deliver: 'none' });
  await Promise.all([waiting.waits('question'), undelivered.agreed()]);
  const delivered = await hubo.begin(scripts);
  const has = ({ id }, path = '') => existsSync(join(service.home, 'workspaces', id, path));
  await until(
    'the delivered one to go',
    async () => (await service.http('GET', `/sessions/${delivered.id}`)).status === 404,
  );

  expect([has(delivered), delivered.delivered()]).toEqual([false, 'two']);
  expect([has(waiting, 'checkouts'), has(undelivered, 'checkouts')]).toEqual([true, false]);
  expect((await service.client.apply(undelivered.id)).result.applied).toBe(true);
});
