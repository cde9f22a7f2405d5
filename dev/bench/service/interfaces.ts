// Each way to read a session, on a small one and on one with 200 rounds and a diff of 10,000 lines.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { clear, report, write } from '../../../demo/replies.ts';
import { launchBrowser } from '../../../test/clients/web/browser.ts';
import { longSession } from '../../../test/clients/web/long-session.ts';
import { HUBO_BIN } from '../../../test/support/service.ts';
import { type Figures, percentile, Rig, timesOf } from './rig.ts';
import { timesOfTabs } from './web.ts';

const REPEATS = 7;
const SMALL = { worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] };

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

    const browser = await launchBrowser();
    const page = await browser.newPage();
    await page.goto(await client.signInUrl());
    await page.getByText('Sign out').waitFor();

    const figures: Figures = { "hubo --help over Node's start, ms": await hubo('--help') };
    for (const [size, scripts] of Object.entries({ small: SMALL, large: longSession(200) })) {
      const { session } = await rig.play(scripts, { checks: ['seq 100'], budget: { usd: null } });
      const { id } = session;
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
      for (const [tab, ms] of Object.entries(await timesOfTabs(page, session)))
        figures[`${size}: the page's ${tab}, ms`] = ms;
      await page.goto('about:blank');
      figures[`${size}: apply, ms`] = percentile(await timesOf(1, () => client.apply(id)));
      figures[`${size}: delete, ms`] = percentile(await timesOf(1, () => client.delete(id)));
    }
    await Promise.all([browser, ...Object.values(mcp)].map((opened) => opened.close()));
    return figures;
  });
}
