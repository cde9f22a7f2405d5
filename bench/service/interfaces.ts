// Each way to read a session, on a small one and on one with 200 rounds and a diff of 10,000 lines.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { bash, clear, finding, object, report, respond, write } from '../../demo/replies.ts';
import type { ScriptOptions } from '../../demo/scripted-model.ts';
import { HUBO_BIN } from '../../test/support/service.ts';
import { type Figures, percentile, Rig, timesOf } from './rig.ts';

const REPEATS = 9;

export function interfaces(): Promise<Figures> {
  return Rig.measure(async (rig) => {
    const { client, env, url, token } = rig.service;
    const median = async (work: () => unknown): Promise<number> => percentile(await timesOf(REPEATS, work));
    const node = (...args: string[]): Promise<unknown> =>
      promisify(execFile)(process.execPath, args, { env, maxBuffer: 2 ** 28 });
    const hubo = async (...args: string[]): Promise<number> =>
      (await median(() => node(HUBO_BIN, ...args))) - (await median(() => node('-e', '')));
    const mcp = {
      stdio: new McpClient({ name: 'bench', version: '1' }),
      HTTP: new McpClient({ name: 'bench', version: '1' }),
    };
    await mcp.stdio.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [HUBO_BIN, 'mcp'],
        env: env as Record<string, string>,
      }),
    );
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await mcp.HTTP.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));

    const figures: Figures = { "hubo --help over Node's start, ms": await hubo('--help') };
    for (const [size, scripts] of Object.entries({ small: session(2, 10), large: session(200, 10_000) })) {
      const { id } = (await rig.play(scripts, { checks: ['seq 100'], budget: { usd: null } })).session;
      for (const route of ['', '/transcript', '/diff', '/sarif', '/events']) {
        const get = async (): Promise<unknown> =>
          (await rig.service.http('GET', `/sessions/${id}${route}`)).arrayBuffer();
        figures[`${size}: GET /sessions/:id${route}, ms`] = await median(get);
      }
      for (const args of [['list'], ...['show', 'transcript', 'diff', 'watch'].map((command) => [command, id])]) {
        figures[`${size}: hubo ${args[0]} over Node's start, ms`] = await hubo(...args);
      }
      for (const [name, host] of Object.entries(mcp)) {
        figures[`${size}: hubo_wait over ${name}, ms`] = await median(() =>
          host.callTool({ name: 'hubo_wait', arguments: { id } }),
        );
      }
      figures[`${size}: apply, ms`] = percentile(await timesOf(1, () => client.apply(id)));
      figures[`${size}: delete, ms`] = percentile(await timesOf(1, () => client.delete(id)));
    }
    await Promise.all(Object.values(mcp).map((host) => host.close()));
    return figures;
  });
}

function session(rounds: number, lines: number): ScriptOptions {
  const worker = [bash(`seq ${lines} > long.txt`), report()];
  const reviewer = [];
  for (let round = 1; round <= rounds; round += 1) {
    const closed = round > 1 ? { [`R${round - 1}.1`]: 'CLOSED' } : {};
    reviewer.push(round < rounds ? object(closed, { findings: [finding(`Flaw ${round}.`)] }) : clear(closed));
    worker.push(write('a.txt', `version ${round}\n`), respond({ [`R${round}.1`]: 'FIXED' }));
  }
  return { worker, reviewer, keepPrompts: false };
}
