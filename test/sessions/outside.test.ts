// Roles that agents from outside play, and agents that Hubo starts. The service's PATH has only stand-ins for those.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Connection, Client as TemporalClient } from '@temporalio/client';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { bash, call, clear, finding, held, raise, read, report, respond, write } from '../../demo/replies.ts';
import { KNOWN_AGENTS } from '../../protocol/api/play.ts';
import { WAKE_SIGNAL } from '../../protocol/workflow.ts';
import { openStore } from '../../store/database/open.ts';
import { STAND_IN, scriptStandIn } from '../agent/outside/stand-in.ts';
import { joinAs } from '../support/outside-agent.ts';
import { makeRepo, put } from '../support/repo.ts';
import { HUBO_BIN, processes, until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';

const AUTHOR = { engines: { author: 'external' } };
const BOTH = { engines: { author: 'external', challenger: 'external' } };
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const root = mkdtempSync(join(tmpdir(), 'hubo-agents-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** Stand-ins for claude and codex, and every folder of this machine's PATH that holds no agent. */
function pathOfStandIns(): string {
  const bin = join(root, 'bin');
  for (const name of ['claude', 'codex']) {
    put(bin, { [name]: `#!/bin/sh\nexec '${process.execPath}' '${STAND_IN}' ${name} '${join(root, name)}' "$@"\n` });
    chmodSync(join(bin, name), 0o755);
  }
  const folders = process.env.PATH.split(delimiter).map((folder, at) => {
    if (!KNOWN_AGENTS.some((name) => existsSync(join(folder, name)))) return folder;
    const rest = join(root, `path-${at}`);
    mkdirSync(rest);
    for (const name of readdirSync(folder)) {
      if (!KNOWN_AGENTS.some((agent) => agent === name)) symlinkSync(join(folder, name), join(rest, name));
    }
    return rest;
  });
  return [bin, ...folders].join(delimiter);
}

const hubo = useHubo((model) => ({
  env: { PATH: pathOfStandIns() },
  config: {
    concurrency: { sessions: 1 },
    engines: { keyless: { type: 'anthropic', model: 'any', baseUrl: model.url, apiKeyEnv: 'HUBO_UNSET_KEY' } },
    agents: { mine: { command: [process.execPath, STAND_IN, 'acp', join(root, 'mine')], login: 'mine login' } },
  },
}));

async function begin(scripts, request) {
  const run = await hubo.begin(scripts, request);
  onTestFinished(() =>
    hubo.service.client.cancel(run.id).then(
      () => {},
      () => {},
    ),
  );
  return Object.assign(run, { join: (side, playsBoth?) => joinAs(hubo.service.client, run.id, side, playsBoth) });
}

describe('the engine external', () => {
  test('a note, a picture and a changed working tree each reach the one that they are for', async () => {
    const repo = makeRepo({ 'a.txt': 'one\n', 'dot.png': Buffer.from(PIXEL, 'base64') });
    const run = await begin({}, { ...BOTH, repo });
    const [worker, reviewer] = [await run.join('author', true), await run.join('challenger')];
    expect((await worker.move()).text).not.toMatch(/^delegate:/m);
    await hubo.service.client.note(run.id, 'Use the word two.');
    const seen = await worker.play(read('dot.png'));
    expect([seen.text, seen.images.length]).toEqual([expect.stringContaining('Use the word two.'), 1]);
    expect((await worker.play(call('delegate', { task: 'Do it.' }))).text).toContain('no tool called delegate');
    expect((await worker.play(bash(`echo ${reviewer.key}`))).text).toContain('[REDACTED');
    await worker.play(write('a.txt', 'two\n'));
    put(repo, { 'stray.txt': "By the host's own tool.\n" });
    expect(await worker.play(report())).toMatchObject({
      state: 'idle',
      text: expect.stringContaining('report is recorded'),
    });
    expect((await reviewer.move()).text).not.toContain('stray.txt');
    await reviewer.play(clear());

    const { result, usage, round } = await run.agreed();
    expect([result.files, usage.usd, round]).toEqual([['a.txt'], 0, 1]);
    expect(result.limitations.join('\n')).toMatch(/worker was played from outside.*reviewer was.*played both sides/s);
    const notices = (await hubo.service.client.transcript(run.id)).match(/working tree changed.*/g);
    expect(notices).toEqual([expect.stringContaining("worker's turn: stray.txt.")]);
  });

  test('calls run once however late they are sent again, and a new reviewer is shown the whole change', async () => {
    const { client } = hubo.service;
    const run = await begin({ worker: [write('a.txt', 'two\n'), report()] }, { engines: { challenger: 'external' } });
    const first = await run.join('challenger');
    const sent = { step: (await first.move()).step, calls: bash('echo x >> count', { timeoutSeconds: 9 }).calls };
    await first.play(sent);
    await first.play(read('a.txt'));
    const reordered = [{ name: 'bash', input: { timeoutSeconds: 9, command: 'echo x >> count' } }];
    expect((await client.play(first.key, { ...sent, calls: reordered })).step).toBe(first.step);
    await expect(client.play(first.key, { ...sent, calls: read('b').calls })).rejects.toThrow('Other calls');
    await expect(client.play(first.key, { calls: sent.calls })).rejects.toThrow('step: required');
    await expect(client.play(hubo.service.token)).rejects.toThrow('no key of a role');

    const second = await run.join('challenger');
    expect((await second.move()).text).toMatch(/^Hubo role: reviewer.*Change the file.*\+two/s);
    await expect(client.play(first.key)).rejects.toThrow('a newer key');
    expect((await second.play(bash('echo "lines: $(grep -c x count)"'))).text).toContain('lines: 1');
    await second.play(clear());
    await run.agreed();
    expect(await client.transcript(run.id)).toContain("A new agent took over the reviewer's role");
  });

  test('a session that waits for its agent spends no minutes and leaves the queue, which its calls join again', async () => {
    const { client } = hubo.service;
    const run = await begin({ reviewer: [clear()] }, AUTHOR);
    const worker = await run.join('author');
    await worker.move();
    await (await begin({ worker: [report()], reviewer: [clear()] }, {})).agreed();
    const { minutes } = await client.get(run.id);
    const slow = held(report());
    const other = await begin({ worker: [slow], reviewer: [clear()] }, {});
    await slow.asked;
    expect((await client.get(run.id)).minutes).toBe(minutes);

    const played = worker.play(report());
    await until('its place in the queue', async () => (await client.get(run.id)).progress?.doing.includes('queue'));
    slow.release();
    await Promise.all([played, other.agreed(), run.agreed()]);
  });

  test('half an hour without a call blocks until the next, and engines can be amended from and to it', async () => {
    const { client, home } = hubo.service;
    const run = await begin({ worker: () => report({ question: { text: 'Which?' } }), reviewer: [clear()] }, AUTHOR);
    const worker = await run.join('author');
    await worker.move();
    async function stayAway() {
      const store = await openStore({ home, databaseUrl: undefined }, async (value) => value);
      // The move is made older, and a signal takes the place of the workflow's timer.
      const { workflowId } = await store.change(run.id, ({ state }) => {
        state.move = { ...state.move, since: state.move.since - 31 * 60_000 };
        return state.move;
      });
      await store.close();
      await wake(workflowId);
      return run.waits('blocked');
    }
    expect((await stayAway()).question).toContain('no call for 30 minutes');
    expect((await worker.move()).step).toBe(1);
    expect((await worker.play(write('a.txt', 'two\n'))).state).toBe('move');

    await run.decide(await stayAway(), { amend: { engines: { author: 'default' } } });
    const question = await run.waits('question');
    await expect(client.join(run.id, { side: 'author' })).rejects.toThrow('engine is "default"');
    await run.decide(question, { text: 'This one.', amend: AUTHOR });
    expect((await worker.move()).text).toMatch(/^Hubo role: worker.*This one\./s);
    await worker.play(report());
    await run.agreed();
    expect(run.delivered()).toBe('two');
  });

  test('over MCP a host is told whom to start and to wake, and a long move comes in pages', async () => {
    const mcp = new McpClient({ name: 'codex', version: '1' });
    const headers = { authorization: `Bearer ${hubo.service.token}`, 'user-agent': 'codex' };
    await mcp.connect(
      new StreamableHTTPClientTransport(new URL(`${hubo.service.url}/mcp`), { requestInit: { headers } }),
    );
    onTestFinished(() => mcp.close());
    const use = async (name, input) => (await mcp.callTool({ name, arguments: input })).structuredContent;
    const marks = Array.from({ length: 2000 }, (_, at) => `mark-${at}`);

    // A follow-up has the engines of the session before it, and those have no key.
    const keyless = await begin({}, { engines: { author: 'keyless', challenger: 'keyless' } });
    expect((await keyless.waits('blocked')).question).toContain('--author claude --challenger codex');
    await hubo.service.client.cancel(keyless.id);
    await keyless.settles('cancelled');
    const { id, next, text } = await use('hubo_start', { from: keyless.id, task: marks.join('\n'), subagents: true });
    onTestFinished(() => hubo.service.client.cancel(id).then(() => {}));
    expect(text).toMatch(/For the worker's.*For the reviewer's.*Next: Start the worker's subagent/s);

    const { key } = await use('hubo_join', { id, side: 'author' });
    const pages = [await use('hubo_play', { key })];
    while (pages.at(-1).resume) pages.push(await use('hubo_play', { key, resume: pages.at(-1).resume }));
    expect(Math.max(...pages.map((page) => Buffer.byteLength(JSON.stringify(page))))).toBeLessThan(9000);
    expect(pages.flatMap(({ text }) => text.match(/mark-\d+/g) ?? [])).toEqual(marks);
    expect((await use('hubo_wait', { id })).text).toContain("Wake the worker's subagent");
    await use('hubo_play', { key, step: pages.at(-1).step, calls: report().calls });
    expect((await use('hubo_wait', next)).text).toMatch(/\[Work agent · round 0\].*Wake the reviewer's subagent/s);
  });

  test('over stdio one agent can play both sides of a review, in which a proof is run', async () => {
    const mcp = new McpClient({ name: 'test', version: '1' });
    const { env } = hubo.service;
    await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [HUBO_BIN, 'mcp'], env }));
    onTestFinished(() => mcp.close());
    const use = async (name, input) => (await mcp.callTool({ name, arguments: input })).structuredContent;
    const run = await begin({}, { ...BOTH, mode: 'review', repo: put(makeRepo(), { 'a.txt': 'changed\n' }) });
    const { id } = run;
    const keys = {};
    for (const side of ['author', 'challenger'])
      keys[side] = (await use('hubo_join', { id, side, playsBoth: true })).key;
    async function play(side, { calls }) {
      const key = keys[side];
      const { step } = await until('a move', () =>
        use('hubo_play', { key }).then((now) => now.state === 'move' && now),
      );
      return use('hubo_play', { key, step, calls });
    }

    const proving = (command) => report({ findings: [finding('The word is gone.', { proof: { command } })] });
    expect((await play('author', proving('grep changed a.txt'))).state, 'a proof that passes is refused').toBe('move');
    expect((await play('author', proving('grep one a.txt'))).state).toBe('idle');
    expect((await use('hubo_wait', { id })).text).toContain("Play the critic's turn yourself");
    await play('challenger', clear());
    const { findings, result } = await run.settles('agreed');
    expect([findings.length, result.limitations.join()]).toEqual([1, expect.stringContaining('played both sides')]);
  });
});

describe('an agent that Hubo starts', () => {
  const script = (name, steps) => scriptStandIn(join(root, name), steps);
  const isAlive = (pid) => processes().some((one) => one.pid === pid && one.command.includes('stand-in'));

  test("headless programs keep their conversations, in empty folders and without Hubo's secrets", async () => {
    const claude = script('claude', [write('a.txt', 'two\n'), report(), respond({ 'R1.1': 'PUSHBACK' })]);
    const codex = script('codex', [raise(finding('Too short.')), clear({ 'R1.1': 'WITHDRAWN' })]);
    const run = await begin({}, { engines: { author: 'claude', challenger: 'codex' } });
    expect((await run.agreed()).result.limitations.join()).toMatch(/engine "claude".*engine "codex"/);

    const [first, second] = claude('prompt');
    expect(second.args.slice(-2)).toEqual(['--resume', first.args.at(-1)]);
    expect([first.files, first.args[first.args.indexOf('--tools') + 1]]).toEqual([[], '']);
    expect(first.variables.filter((name) => /^HUBO_|ANTHROPIC_API_KEY/.test(name)).sort()).toEqual([
      'HUBO_ROLE',
      'HUBO_URL',
    ]);
    expect(codex('prompt')[1].args.join(' ')).toMatch(/mcp_servers\.mine\.enabled=false.* resume thread-1 -$/);
    expect(JSON.stringify([first.args, codex('prompt')[0].args])).not.toMatch(/hubo_[0-9a-f]{48}/);
  });

  test('one that speaks ACP is refused its own tools, is reminded, dies with the service and is replaced', async () => {
    const mine = script('mine', [write('a.txt', 'two\n'), { stop: 'That is all.' }, { hang: true }, report()]);
    const run = await begin({ reviewer: [clear()] }, { engines: { author: 'mine' } });
    const { hangs } = await until('it to hang', () => mine('hangs')[0]);
    expect(mine('permissions')[0].permissions).toEqual(['allow_once', 'reject_once', 'reject_once']);
    expect(mine('prompt')[1]).toMatchObject({ pid: hangs, prompt: expect.stringContaining('without a report') });

    expect(isAlive(hangs)).toBe(true);
    await hubo.service.kill();
    await until('it to die', () => !isAlive(hangs));
    await hubo.service.start();
    await run.agreed();
    expect(run.delivered()).toBe('two');
    await until('its successor to be ended', () => !isAlive(mine('prompt')[2].pid));
  });

  test('a missing program, a missing login and five stops each block, and a usage limit is waited out', async () => {
    script('claude', [{ fail: 'Not logged in · Please run /login' }, { fail: "You've hit your limit" }, report()]);
    script('mine', [
      { fail: 'Who are you?', code: -32000 },
      { stop: 'Error: The token has expired.' },
      ...Array(5).fill({ stop: 'No.' }),
    ]);
    const run = await begin({ reviewer: [clear()] }, { engines: { author: 'gemini' } });
    const goOn = async (said, author?) => {
      const escalation = await run.waits('blocked');
      expect(escalation.question).toContain(said);
      await run.decide(escalation, author && { amend: { engines: { author } } });
    };
    await goOn("`gemini` is not on the service's PATH", 'mine');
    await goOn('Run `mine login`');
    await goOn('Run `mine login`');
    await goOn('stopped 5 times', 'claude');
    await goOn('Run `claude auth login`');
    await run.agreed();
  });
});

async function wake(workflowId: string): Promise<void> {
  const connection = await Connection.connect({ address: `127.0.0.1:${hubo.service.env.HUBO_TEMPORAL_PORT}` });
  await new TemporalClient({ connection }).workflow.getHandle(workflowId).signal(WAKE_SIGNAL);
  await connection.close();
}
