import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../service/outbound.ts';
import { Outbox } from '../../service/outbox.ts';
import { workerProxy } from '../../service/temporal.ts';
import { setProxyVariables, startProxy } from '../support/proxy.ts';

test.each([
  [{ HTTPS_PROXY: 'http://one.test', HTTP_PROXY: 'http://two.test' }, 'https://a.test', 'one.test'],
  [{ HTTPS_PROXY: 'http://one.test', HTTP_PROXY: 'http://two.test' }, 'http://a.test', 'two.test'],
  [{ HTTPS_PROXY: '', https_proxy: 'one.test:3128' }, 'https://a.test', 'one.test:3128'],
  [{ HTTPS_PROXY: 'http://one.test' }, 'http://a.test', undefined],
  [{ https_proxy: 'http://one.test', NO_PROXY: 'b.test, a.test' }, 'https://api.a.test', undefined],
  [{ HTTPS_PROXY: 'http://one.test', no_proxy: '192.0.2.0/24' }, 'https://192.0.2.7', undefined],
  ...['localhost', '127.0.0.2', '[::1]', '0.0.0.0'].map((host) => [
    { HTTP_PROXY: 'http://one.test' },
    `http://${host}:8080`,
    undefined,
  ]),
])('with %j, the proxy for %s is %s', (variables, url, host) => {
  setProxyVariables(variables);
  expect(proxyFor(url)?.host).toBe(host);
});

test('a Temporal on loopback is reached directly, despite a lower-case https_proxy', async () => {
  const proxy = await startProxy(403);
  setProxyVariables({ https_proxy: proxy.url });
  let connections = 0;
  const temporal = createServer((socket) => {
    connections += 1;
    socket.destroy();
  });
  await once(temporal.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void temporal.close());
  const connection = { address: `127.0.0.1:${temporal.address().port}` };
  const { client } = new Outbox({ namespace: 'default', connection }, { installationId: 'test' });
  await expect(client.workflowService.getSystemInfo({})).rejects.toThrow();
  await client.connection.close();
  expect([connections > 0, proxy.seen]).toEqual([true, []]);
});

test("the worker's connection to Temporal takes the proxy only where the client's does", () => {
  const proxyTo = (address, variables) => {
    setProxyVariables(variables);
    return workerProxy({ connection: { address } });
  };
  const https_proxy = 'http://me:p%40ss@one.test';
  expect(proxyTo('temporal.test:7233', { https_proxy })).toEqual({
    type: 'http-connect',
    targetHost: 'one.test:80',
    basicAuth: { username: 'me', password: 'p@ss' },
  });
  expect([
    proxyTo('127.0.0.1:7233', { https_proxy }),
    proxyTo('temporal:7233', { https_proxy, NO_PROXY: 'temporal,' }),
    proxyTo('temporal:7233', { HTTPS_PROXY: https_proxy }),
  ]).toEqual([undefined, undefined, undefined]);
});

test('Codex is asked to pass on the variables for proxies and certificates', () => {
  const { env_vars } = JSON.parse(readFileSync('skills/.mcp.json', 'utf8')).mcpServers.hubo;
  const proxies = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
  expect(env_vars).toEqual(expect.arrayContaining([...proxies, 'NODE_EXTRA_CA_CERTS']));
});
