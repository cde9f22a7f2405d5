// Hubo's tools for MCP hosts. They hold no state: each is a call or two to the HTTP API.
import { setTimeout as sleep } from 'node:timers/promises';
import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
import { joinSchema } from '../../protocol/api/play.ts';
import { decisionSchema, requestSchema, text } from '../../protocol/api/request.ts';
import type { Client } from '../client.ts';
import { answerSchema, listAnswer, receipt, startAnswer, waitAnswer } from './answers.ts';
import { type Host, hostNamed } from './hosts.ts';
import { PLAY_TOOL, play, playInput } from './play.ts';
import { briefsOf, joinAnswer, withSubagents } from './subagents.ts';
import { TerseServer } from './terse-server.ts';
import { waitForNews } from './wait.ts';

/** Hosts give up on a tool after 60 s at the earliest. */
const WAIT_MS = 45_000;
/** Leaves time for the API call itself. The slowest is a decision, at 15 s. */
const CONNECT_MS = 35_000;
const LISTED_SESSIONS = 20;

const id = text.describe("The session's id.");
// `openWorldHint` is set because what is sent goes on to a model's provider.
const changes = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };
const reads = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };

/** `userAgent` names the host where no handshake does, as in stateless HTTP. */
export function createServer(connect: () => Promise<Client>, userAgent = ''): McpServer {
  const server = new TerseServer({ name: 'hubo', title: 'Hubo', version: '0.1.0' });
  const api = (): Promise<Client> => connectInTime(connect);
  const host = (): Host => hostNamed(server.server.getClientVersion()?.name ?? userAgent);

  server.registerTool(
    'hubo_start',
    {
      title: 'Start a Hubo session',
      description:
        'Starts two agents that implement and review a change, or review and critique one, until they agree. ' +
        'It spends money: use it only when the user asks for Hubo. Follow the session with hubo_wait.',
      inputSchema: requestSchema.extend({
        repo: requestSchema.shape.repo.describe('An absolute path, or a git URL.'),
        subagents: z.boolean().optional().describe('If Hubo has no model key, your subagents will play the roles.'),
      }),
      outputSchema: answerSchema,
      annotations: changes,
    },
    async ({ subagents, ...request }) => {
      const client = await api();
      if (!subagents) return receipt('Started', await client.start(request), host(), 0);
      const session = await client.start(await withSubagents(client, request));
      return startAnswer(session, await briefsOf(client, session, host()), host());
    },
  );

  server.registerTool(
    'hubo_wait',
    {
      title: 'Follow a Hubo session',
      description:
        "Gives a session's next reports, waiting up to 45 s for one. Show them to the user word for word, " +
        'then do what the last line says. Without `after` it begins at the first report.',
      inputSchema: z.strictObject({
        id,
        after: z.int().nonnegative().optional().describe('How many reports you have had.'),
        resume: z.string().optional().describe('Where a long report goes on, as the last answer gave it.'),
        woken: z.int().optional().describe('As the last answer gave it.'),
      }),
      outputSchema: answerSchema,
      annotations: reads,
    },
    async ({ id, after = 0, resume, woken }, call) => {
      const deadlineMs = Date.now() + WAIT_MS;
      const news = await waitForNews(await api(), { id, after, woken, deadlineMs }, call);
      return waitAnswer(news, { after, resume, woken }, host());
    },
  );

  server.registerTool(
    'hubo_decide',
    {
      title: "Give Hubo the user's decision",
      description:
        "Passes on the user's answer to the open escalation. Never decide for them. A question needs `text`; " +
        'a stalemate, `text` or `rulings` (uphold sides with the challenger); a budget, a higher `budget`; ' +
        'a block, nothing more once its cause is fixed.',
      inputSchema: decisionSchema.extend({ id }),
      outputSchema: answerSchema,
      annotations: changes,
    },
    async ({ id, ...decision }) => receipt('Sent the decision to', await (await api()).decide(id, decision), host()),
  );

  server.registerTool(
    'hubo_note',
    {
      title: 'Send a note to both agents',
      description: 'Passes on something that the user said while the session runs. The agent at work sees it at once.',
      inputSchema: z.strictObject({ id, text }),
      outputSchema: answerSchema,
      annotations: changes,
    },
    async ({ id, text }) => receipt('Sent the note to', await (await api()).note(id, text), host()),
  );

  server.registerTool(
    'hubo_cancel',
    {
      title: 'Cancel a Hubo session',
      description: 'Ends a session for good, keeping its diff so far. Use it only when the user asks.',
      inputSchema: z.strictObject({ id }),
      outputSchema: answerSchema,
      annotations: { ...changes, destructiveHint: true },
    },
    async ({ id }) => receipt('Cancelling', await (await api()).cancel(id), host()),
  );

  server.registerTool(
    'hubo_list',
    {
      title: 'List Hubo sessions',
      description: 'Lists the newest sessions with their folder and title, to find one to pick up again.',
      inputSchema: z.strictObject({}),
      annotations: reads,
    },
    async () => listAnswer((await (await api()).list({ limit: LISTED_SESSIONS })).items),
  );

  server.registerTool(
    'hubo_join',
    {
      title: 'Give a role to an agent',
      description: 'Gives the key with which one agent plays a side whose engine is external. It ends any earlier key.',
      inputSchema: joinSchema.extend({ id }),
      annotations: { ...changes, openWorldHint: false },
    },
    async ({ id, ...join }) => joinAnswer(await (await api()).join(id, join), host(), join.playsBoth),
  );

  server.registerTool(
    'hubo_play',
    { ...PLAY_TOOL, inputSchema: playInput.extend({ key: text.regex(/^\w+$/, "must be a role's key") }) },
    async ({ key, ...input }, { signal }) => play(await api(), key, input, host(), signal),
  );

  return server;
}

/** A first start is slow. If the call went on after the host gave up, the host's retry would start a second session. */
async function connectInTime(connect: () => Promise<Client>): Promise<Client> {
  const client = await Promise.race([connect(), sleep(CONNECT_MS, undefined, { ref: false })]);
  if (!client) throw new Error('Hubo is still starting, and has done nothing yet. Make the same call again.');
  return client;
}
