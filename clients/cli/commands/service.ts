import type { Command } from 'commander';
import { readEnvironment } from '../../../service/settings/environment.ts';
import type { Part } from '../service/serve.ts';
import { addExamples } from './options.ts';

export function addServiceCommands(program: Command): void {
  const add = (name: string, description: string, example: string, action: () => Promise<void>): Command =>
    addExamples(program.command(name).description(description), example).action(action);

  add('serve', 'run the whole service in the foreground', 'HUBO_PORT=7500 hubo serve', () => serve('worker', 'api'));
  add('api', 'run only the HTTP API', 'TEMPORAL_ADDRESS=temporal:7233 hubo api', () => serve('api'));
  add('worker', 'run only a worker', 'TEMPORAL_ADDRESS=temporal:7233 hubo worker', () => serve('worker'));
  add('stop', 'stop the service; sessions go on at its next start', 'hubo stop', async () =>
    (await import('../service/stop.ts')).stop(readEnvironment()),
  );
  add('doctor', 'check that sessions can run here', 'hubo doctor', async () =>
    (await import('../service/doctor.ts')).doctor(readEnvironment()),
  );
  add('mcp', 'serve MCP on standard input and output', 'claude mcp add hubo -- hubo mcp', mcp).argument(
    '[tool]',
    'only call this tool, with the JSON on standard input',
  );
}

async function serve(...parts: Part[]): Promise<void> {
  await (await import('../service/serve.ts')).serve(readEnvironment(), parts);
}

async function mcp(tool?: string): Promise<void> {
  const { connect } = await import('../service/connect.ts');
  if (!tool) return (await import('../../mcp/stdio.ts')).serveStdio(() => connect(process.env, { asOrphan: true }));
  const json = process.stdin.isTTY ? '' : await (await import('../session/input.ts')).readText('-');
  console.log(await (await import('../../mcp/call.ts')).callTool(connect, tool, json));
}
