import { expect, test, vi } from 'vitest';
import { notify } from '../../activities/notify.ts';
import { rawServer } from '../agent/engines/support.ts';
import { setProxyVariables, startProxy } from '../support/proxy.ts';

// What a notice says is tested with whole sessions. These tests are about its route.
vi.mock('../../protocol/text/formats/notices.ts', () => ({ noticeOf: () => ({ type: 'text/plain', body: 'Done.' }) }));

function notifyAt(url) {
  const services = { config: { webhooks: [{ url, format: 'text' }] }, session: async () => ({ status: 'cancelled' }) };
  return notify(services, 'session', null, 0);
}

test('a webhook goes through the proxy, unless it is on loopback', async () => {
  const [proxy, receiver] = [await startProxy(), await rawServer((response) => response.end())];
  setProxyVariables({ HTTP_PROXY: proxy.url });
  const remote = `${receiver.url.replace('127.0.0.1', 'hooks.test')}/remote`;
  await notifyAt(`${receiver.url}/local`);
  await notifyAt(remote);
  expect(receiver.requests.map(({ url, body }) => `${url} ${body}`)).toEqual(['/local Done.', '/remote Done.']);
  expect(proxy.seen.map(({ url }) => url)).toEqual([remote]);
});

test("a failure names the proxy and not the webhook's address", async () => {
  const proxy = await startProxy(403);
  setProxyVariables({ https_proxy: proxy.url });
  await expect(notifyAt('https://hooks.test/secret')).rejects.toMatchObject({
    message: `webhooks[0] could not be reached through the proxy ${proxy.host}: 403`,
  });
});
