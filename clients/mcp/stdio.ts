// MCP on standard input and output, for a host that starts `hubo mcp` itself.
import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Client } from '../client.ts';
import { createServer } from './server.ts';

/** Serves until the host hangs up. `connect` runs before each tool call, so a service that has stopped comes back. */
export async function serveStdio(connect: () => Promise<Client>): Promise<void> {
  let connecting: Promise<Client> | undefined;
  const server = createServer(() => {
    connecting ??= connect().finally(() => {
      connecting = undefined;
    });
    return connecting;
  });
  const hungUp = once(process.stdin, 'end');
  await server.connect(new StdioServerTransport());
  await hungUp;
  await server.close();
}
