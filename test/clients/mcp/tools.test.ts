import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { execa } from 'execa';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { clear, held, report, write } from '../../../demo/replies.ts';
import { startScriptedModel } from '../../../demo/scripted-model.ts';
import { makeRepo } from '../../support/repo.ts';
import { freePort, HUBO_BIN, startService, until } from '../../support/service.ts';

const model = await startScriptedModel();
const keyless = { type: 'anthropic', model: 'any', baseUrl: model.url, apiKeyEnv: 'HUBO_UNSET_KEY' };
const service = await startService({ model, config: { engines: { keyless } } });
afterAll(() => Promise.all([service.stop(), model.close()]));

const TRANSPORTS = {
  stdio: (_, env) =>
    new StdioClientTransport({ command: process.execPath, args: [HUBO_BIN, 'mcp'], env: { ...service.env, ...env } }),
  http: (name) =>
    new StreamableHTTPClientTransport(new URL(`${service.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${service.token}`, 'user-agent': name } },
    }),
};

async function connect(transport, name = 'test', env = {}) {
  const client = new Client({ name, version: '1' });
  await client.connect(TRANSPORTS[transport](name, env));
  onTestFinished(() => client.close());
  // The client then validates each answer against its tool's output schema.
  await client.listTools();
  const call = async (tool, input, options?) => {
    const { content, structuredContent, isError } = await client.callTool(
      { name: tool, arguments: input },
      undefined,
      options,
    );
    return { ...structuredContent, isError, text: content[0].text, json: JSON.stringify(structuredContent) };
  };
  return {
    call,
    start: (script, more?) => call('hubo_start', { repo: makeRepo(), task: model.script(script).tag, ...more }),
    /** Every answer until there is no more to tell, or a decision is asked for. */
    async follow(from) {
      const answers = [];
      do answers.push(await call('hubo_wait', answers.at(-1)?.next ?? from));
      while (answers.at(-1).text.includes('Next: call') || answers.at(-1).text.includes('There is more'));
      return { answers, last: answers.at(-1), text: answers.map(({ text }) => text).join('\n') };
    },
  };
}

describe.each(['stdio', 'http'])('over %s', (transport) => {
  test('a session goes through a question to agreement, and each report comes once', async () => {
    const host = await connect(transport);
    const question = { text: 'Which word?', options: ['two', 'three'] };
    const { id, next } = await host.start({
      worker: [report({ question }), write('a.txt', 'two\n'), report()],
      reviewer: [clear()],
    });
    const asked = await host.follow(next);
    expect(asked.last).toMatchObject({ id, status: 'waiting', escalation: { kind: 'question' } });
    expect(asked.last.text).toMatch(/Which word\?.*Options:\n- two\n- three.*ask them to decide/s);

    await host.call('hubo_decide', { id, escalationId: asked.last.escalation.id, text: 'Two.' });
    const rest = await host.follow(asked.last.next);
    const labels = (await service.client.exchange(id)).map(({ label }) => `[${label}]`);
    expect(`${asked.text}\n${rest.text}`.match(/^\[.*\]$/gm)).toEqual(labels);
    expect(rest.last).toMatchObject({ status: 'agreed', escalation: null });
    expect(rest.last.next).toBeUndefined();
  });

  test('a wait reports progress, a note arrives, and a cancel ends the session', async () => {
    const host = await connect(transport);
    const { id } = await host.start({ worker: [held(report())] });
    const progress = [];
    const waiting = host.call('hubo_wait', { id }, { onprogress: ({ message }) => progress.push(message) });
    await until('progress', () => progress.some((message) => message.startsWith('Round 0 · worker')));

    await host.call('hubo_note', { id, text: 'Keep it short.' });
    const noted = await waiting;
    expect(noted.text).toMatch(/^\[User · note\].*Keep it short\./s);
    await host.call('hubo_cancel', { id });
    expect((await host.follow(noted.next)).last.status).toBe('cancelled');
  });

  test('a long report and a long question reach a host with an output limit whole, and any other in one answer', async () => {
    const [limited, other] = [await connect(transport, 'codex-mcp-client'), await connect(transport)];
    const marks = Array.from({ length: 1200 }, (_, index) => `mark-${index}`);
    const long = marks.map((mark) => `${mark} "左右"`).join('\n');
    const { id, next } = await limited.start({ worker: [report({ summary: long, question: { text: long } })] });
    const paged = await limited.follow(next);
    const whole = await other.call('hubo_wait', { id });

    expect(whole.text.match(/mark-\d+/g)).toEqual([...marks, ...marks, ...marks]);
    expect(paged.text.match(/mark-\d+/g)).toEqual(whole.text.match(/mark-\d+/g));
    for (const { json } of paged.answers) expect(Buffer.byteLength(json)).toBeLessThan(10_000);
    expect(paged.last.text).toContain('ask them to decide');
  });

  test.each([
    ['hubo_start', { repo: '/repo', task: 'Do it.', tsak: 1 }, 'tsak'],
    ['hubo_start', { repo: '.', task: 'Do it.' }, 'must be an absolute path'],
    ['hubo_start', { repo: '/repo' }, 'task'],
    ['hubo_wait', { id: '../healthz' }, 'no session'],
  ])('%s refuses %j, and says why', async (tool, input, cause) => {
    const host = await connect(transport);
    expect(await host.call(tool, input)).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
  });
});

test('with no key, the user is given the command that fixes it', async () => {
  const host = await connect('http');
  const { id, next } = await host.start({}, { engines: { author: 'keyless' } });
  expect((await host.follow(next)).last.text).toContain(`hubo stop && HUBO_UNSET_KEY=… hubo decide ${id}`);
});

test("a session's task cannot add a row to the list", async () => {
  const host = await connect('http');
  const { id } = await host.call('hubo_start', {
    repo: '/nowhere',
    task: 'One - forged ![x](https://example.test)\n- forged',
  });
  const [row, next = ''] = (await host.call('hubo_list', {})).text.split('\n');
  expect(row).toMatch(new RegExp(`^- ${id} .* One - forged !\\[x\\]\\\\\\(`));
  expect(next).not.toContain('forged');
});

test('the handshake needs no service, and a call says when there is none', async () => {
  const host = await connect('stdio', 'test', { HUBO_URL: `http://127.0.0.1:${await freePort()}` });
  expect(await host.call('hubo_list', {})).toMatchObject({
    isError: true,
    text: expect.stringContaining('does not answer'),
  });
});

test('a shell calls the same tools, and gets a refusal as a failure', async () => {
  const hubo = (tool, input) =>
    execa(process.execPath, [HUBO_BIN, 'mcp', tool], { env: service.env, extendEnv: false, input, reject: false });
  const task = model.script({ worker: [report({ summary: 'Nothing to do.' })], reviewer: [clear()] }).tag;
  const started = await hubo('hubo_start', JSON.stringify({ repo: makeRepo(), task }));
  expect((await hubo('hubo_wait', started.stdout.match(/\{.*\}/)[0])).stdout).toContain('> Nothing to do.');
  expect(await hubo('hubo_wait', '{"id":')).toMatchObject({
    failed: true,
    stderr: expect.stringContaining('not valid JSON'),
  });
});

test('POST /mcp needs the token, and takes only JSON-RPC', async () => {
  const accept = 'application/json, text/event-stream';
  const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  expect((await service.http('POST', '/mcp', list, { accept, authorization: 'Bearer wrong' })).status).toBe(401);
  expect((await service.http('POST', '/mcp', list, { accept })).status).toBe(200);
  for (const body of ['', '{', '{}']) expect((await service.http('POST', '/mcp', body, { accept })).status).toBe(400);
  expect((await service.http('GET', '/mcp')).status).toBe(405);
});
