import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { afterAll, expect, test } from 'vitest';
import { clear, report, write } from '../../demo/replies.ts';
import { until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';

const secret = `whsec_${Buffer.alloc(32, 'key').toString('base64')}`;
const received = [];
const receiver = createServer(async (request, response) => {
  received.push({ path: request.url, headers: request.headers, body: await text(request) });
  const isFirstJson = request.url === '/json' && at('/json').length === 1;
  response.writeHead(isFirstJson || request.url === '/dead' ? 500 : 200).end();
});
await once(receiver.listen(0, '127.0.0.1'), 'listening');
afterAll(() => receiver.close());

const url = (path) => `http://127.0.0.1:${receiver.address().port}${path}`;
const at = (path) => received.filter((request) => request.path === path);
const webhooks = [
  { url: url('/dead'), format: 'text' },
  { url: url('/json'), secret },
  { url: url('/slack'), format: 'slack' },
  { url: url('/ntfy'), format: 'text' },
];
const hubo = useHubo({ config: { webhooks } });

test('each wait and the end are announced once, signed, retried, and with their text escaped', async () => {
  const run = await hubo.begin({
    worker: [report({ question: { text: 'Tell <!channel>?' } }), write('a.txt', 'two\n'), report()],
    reviewer: [clear()],
  });
  const escalation = await run.waits('question');
  await until('the retry', () => at('/json').length === 2);
  await run.decide(escalation, { text: 'No.' });
  await run.agreed();
  await until(
    'the last notices',
    () => at('/json').length === 3 && at('/slack').length === 2 && at('/ntfy').length === 2,
  );

  const payloads = at('/json').map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  expect(payloads.map(({ type }) => type)).toEqual(['session.waiting', 'session.waiting', 'session.agreed']);
  expect(new Set(at('/json').map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  expect(JSON.parse(at('/slack')[0].body).text).toContain('Tell &lt;!channel&gt;?');
  expect(at('/ntfy')[1].body).toContain(`Branch: hubo/${run.id}`);
  expect(hubo.service.log()).toMatch(/webhooks\[0\] answered 500/);
  expect(hubo.service.log()).not.toContain('/dead');
});
