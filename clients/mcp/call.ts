// One tool call from a shell, for a host that has the skills but not the MCP server, as after `skills add`.
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { parseJsonFile } from '../../protocol/api/json.ts';
import type { Client } from '../client.ts';
import { createServer } from './server.ts';

/** The tool's answer as text. It throws what the tool refused with. */
export async function callTool(connect: () => Promise<Client>, name: string, json: string): Promise<string> {
  const input = parseJsonFile('standard input', Buffer.from(json.trim() || '{}'), z.looseObject({}));
  const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
  const shell = new McpClient({ name: 'hubo-shell', version: '1' });
  await Promise.all([createServer(connect).connect(serverSide), shell.connect(clientSide)]);
  const { content, isError } = (await shell.callTool({ name, arguments: input })) as CallToolResult;
  const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
  if (isError) throw new Error(text);
  return text;
}
