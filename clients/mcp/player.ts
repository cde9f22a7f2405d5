// The MCP server of an agent that Hubo has started. It has one tool and one key, which the agent's model never sees.
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { Client } from '../client.ts';
import { hostNamed } from './hosts.ts';
import { PLAY_TOOL, play, playInput } from './play.ts';
import { TerseServer } from './terse-server.ts';

// The key's variable is not named for what it is, since some agents keep such variables from their servers.
const { HUBO_URL: url = '', HUBO_ROLE: key = '' } = process.env;
const client = new Client(url, key);
const server = new TerseServer({ name: 'hubo', version: '0.1.0' });
server.registerTool('hubo_play', { ...PLAY_TOOL, inputSchema: playInput }, (input, { signal }) =>
  play(client, key, input, hostNamed(server.server.getClientVersion()?.name ?? ''), signal),
);
process.stdin.once('end', () => process.exit());
await server.connect(new StdioServerTransport());
