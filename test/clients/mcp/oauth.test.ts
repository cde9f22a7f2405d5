import { auth } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, expect, test } from 'vitest';
import { startService } from '../../support/service.ts';

const service = await startService();
afterAll(() => service.stop());

const serverUrl = new URL(`${service.url}/mcp`);
// It is only ever read from a Location header, never followed.
const CALLBACK = 'https://chatgpt.com/connector/oauth/abc123';

/** What a host keeps between the steps of the flow. */
function hostAt(redirectUrl = CALLBACK) {
  const kept = {};
  const keep = (name) => (value) => void Object.assign(kept, { [name]: value });
  return {
    kept,
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: 'client_secret_post' },
    state: () => '"><b>state',
    clientInformation: () => kept.client,
    saveClientInformation: keep('client'),
    tokens: () => kept.tokens,
    saveTokens: keep('tokens'),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep('verifier'),
    redirectToAuthorization: keep('page'),
  };
}

const post = (path, fields) =>
  fetch(`${service.url}/oauth/${path}`, { method: 'POST', body: new URLSearchParams(fields), redirect: 'manual' });
const consent = (host, more) => post('authorize', { ...Object.fromEntries(host.kept.page.searchParams), ...more });
const sentBack = (response) => Object.fromEntries(new URL(response.headers.get('location')).searchParams);

async function begin(redirectUrl?) {
  const host = hostAt(redirectUrl);
  await auth(host, { serverUrl });
  return host;
}

test("a host that is refused finds its way to a credential by the user's consent, and calls a tool", async () => {
  const host = hostAt();
  const transport = () => new StreamableHTTPClientTransport(serverUrl, { authProvider: host });
  const refused = transport();
  await expect(new Client({ name: 'test', version: '1' }).connect(refused)).rejects.toThrow('Unauthorized');

  const page = await (await fetch(host.kept.page)).text();
  expect(page).toContain('Let chatgpt.com use Hubo?');
  expect(page).not.toContain('<b>');
  const { code, state } = sentBack(await consent(host, { token: service.token }));
  expect(state).toBe(host.state());
  await refused.finishAuth(code);

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport());
  expect((await client.callTool({ name: 'hubo_list', arguments: {} })).content[0].text).toBe('There are no sessions.');
  await client.close();
  expect(JSON.stringify(host.kept)).not.toContain(service.token);
});

test('a refusal says where the metadata is', async () => {
  const { headers } = await fetch(serverUrl, { method: 'POST' });
  const [, url] = headers.get('www-authenticate').match(/^Bearer resource_metadata="(.*)"$/);
  expect(await (await fetch(url)).json()).toMatchObject({ resource: serverUrl.href });
});

test('only the token gives consent, and only from the form', async () => {
  const host = await begin();
  const { code } = sentBack(await consent(host, { token: service.token }));
  await auth(host, { serverUrl, authorizationCode: code });

  for (const token of ['wrong', '', host.kept.tokens.access_token]) {
    const response = await consent(host, { token });
    expect([response.status, response.headers.get('location')]).toEqual([403, null]);
  }
  const inQuery = await fetch(`${host.kept.page}&token=${service.token}`, { redirect: 'manual' });
  expect(inQuery.status).toBe(200);
  expect(await inQuery.text()).not.toContain(service.token);
});

test('a code works once, and only with its own client, address and verifier', async () => {
  const [host, other] = [await begin(), await begin('http://127.0.0.1/callback')];
  const { code } = sentBack(await consent(host, { token: service.token }));
  const { client, verifier } = host.kept;
  const exchange = async (more) => {
    const fields = { client_id: client.client_id, code, code_verifier: verifier, redirect_uri: CALLBACK, ...more };
    return (await (await post('token', { grant_type: 'authorization_code', ...fields })).json()).error;
  };

  expect((await service.http('POST', '/sign-in', { code })).status).toBe(401);
  expect(await exchange({ code_verifier: other.kept.verifier })).toBe('invalid_grant');
  expect(await exchange({ client_id: other.kept.client.client_id })).toBe('invalid_grant');
  expect(await exchange({ redirect_uri: other.redirectUrl })).toBe('invalid_grant');
  expect(await exchange({ resource: 'https://example.test/mcp' })).toBe('invalid_target');
  expect(await exchange({})).toBeUndefined();
  expect(await exchange({})).toBe('invalid_grant');
});

test.each([
  'https://example.test/callback',
  'https://chatgpt.com.example.test/connector/oauth/a',
  `${CALLBACK}/../../x`,
])('nobody is sent to %s', async (address) => {
  await expect(begin(address)).rejects.toThrow('redirect_uris');
  const forged = { client_id: Buffer.from(address).toString('base64url'), redirect_uri: address };
  for (const fields of [forged, { redirect_uri: address }]) {
    expect((await consent(await begin(), { ...fields, token: service.token })).status).toBe(400);
  }
});

test('a malformed body gets an OAuth error, and stays out of the log', async () => {
  const response = await service.http('POST', '/oauth/register', '{"stranger');
  expect([response.status, (await response.json()).error]).toEqual([400, 'invalid_request']);
  expect(service.log()).not.toContain('stranger');
});
