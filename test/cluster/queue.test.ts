import { describe, expect, test } from 'vitest';
import { clear, held, read, report } from '../../demo/replies.ts';
import { put } from '../support/repo.ts';
import { until } from '../support/service.ts';
import { useCluster, useHubo } from '../support/sessions.ts';

describe.each([
  ['on one machine', useHubo],
  ['across the workers of a cluster', useCluster],
])('%s', (_, use) => {
  const hubo = use({ config: { concurrency: { sessions: 1 } } });

  async function queuedAs(place, { id }) {
    const isThere = ({ progress }) => progress?.stalled && progress.doing.startsWith(`Number ${place} in the queue`);
    await until(`place ${place}`, async () => isThere(await hubo.service.client.get(id)));
  }

  test('sessions beyond the limit show their queue position and start in order, and a waiting one frees its slot', async () => {
    const [asks, reads] = [held(report({ question: { text: 'Which word?' } })), held(read('a.txt'))];
    const first = await hubo.begin({ worker: [asks, report()], reviewer: [clear()] });
    const second = await hubo.begin({ worker: [reads, report()], reviewer: [clear()] });
    const third = await hubo.begin({ worker: [report()], reviewer: [clear()] });
    await Promise.all([asks.asked, queuedAs(1, second), queuedAs(2, third)]);
    expect([second.requests, third.requests]).toEqual([[], []]);
    put(second.repo, { 'a.txt': 'changed while it was queued\n' });

    asks.release();
    await reads.asked;
    await first.decide(await first.waits('question'), { text: 'Two.' });
    await Promise.all([queuedAs(1, third), queuedAs(2, first)]);

    reads.release();
    await Promise.all([first.agreed(), second.agreed(), third.agreed()]);
    expect(second.result('worker', 0).text).toContain('one');
    expect(first.of('worker')[1].at).toBeGreaterThan(third.of('reviewer')[0].at);
  });

  test('a queued session can be cancelled, and has cost nothing', async () => {
    const reports = held(report());
    const first = await hubo.begin({ worker: [reports], reviewer: [clear()] });
    const second = await hubo.begin({});
    await queuedAs(1, second);
    await hubo.service.client.cancel(second.id);
    expect((await second.settles('cancelled')).usage.requests).toBe(0);
    reports.release();
    await first.agreed();
  });
});
