// MCP over Streamable HTTP. Each request gets a server of its own, so any API process can answer it.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { Client, type Send } from '../client.ts';
import { createServer } from './server.ts';

export type { Send };

/** The tools call the API through `send`, which must add the caller's token. `body` is the request's parsed JSON. */
export async function serveHttpRequest(
  send: Send,
  request: IncomingMessage,
  response: ServerResponse,
  body: unknown,
): Promise<void> {
  const client = new Client('http://localhost', '', send);
  const server = createServer(async () => client, request.headers['user-agent']);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  response.once('close', () => server.close());
  await transport.handleRequest(request, response, body ?? null);
}
