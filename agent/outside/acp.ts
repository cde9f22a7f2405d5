// Talks to an agent over the Agent Client Protocol. Hubo offers it no files and no terminal, and allows it one tool.
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type {
  NewSessionRequest,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { AgentFailed, launch, type Stage, type Talk, tailOf } from './process.ts';

const AUTHENTICATION_REQUIRED = -32000;
const EXIT_WAIT_MS = 2000;
/** How agents write the name of an MCP tool: alone, after its server's, or before that in brackets. */
const PLAY_TOOL = /^(?:\w+[-_./:])?hubo_play(?: \([\w ]+\))?$/;

export async function talkOverAcp(command: string[], stage: Stage): Promise<Talk> {
  const { client, methods, ndJsonStream, PROTOCOL_VERSION, RequestError } = await import('@agentclientprotocol/sdk');
  const { child, ended } = launch(command, stage);
  let [said, lastChunk] = ['', ''];
  // A request for permission need not repeat what the agent has said about that call.
  const announced = new Map<string, ToolCallUpdate>();
  const { agent } = client({ name: 'hubo' })
    .onRequest(methods.client.session.requestPermission, ({ params }) =>
      permit(params, announced.get(params.toolCall.toolCallId)),
    )
    .onNotification(methods.client.session.update, ({ params: { update } }) => {
      if (update.sessionUpdate === 'tool_call') {
        const { toolCallId, kind, title, name } = update;
        announced.set(toolCallId, { toolCallId, kind, title, name });
        [said, lastChunk] = ['', ''];
      }
      if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
        lastChunk = update.content.text;
        said = tailOf(said + lastChunk);
      }
    })
    .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>));

  async function fail(error: unknown): Promise<never> {
    if (error instanceof RequestError) {
      const details = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`;
      throw new AgentFailed(tailOf(error.message + details), error.code === AUTHENTICATION_REQUIRED);
    }
    const exit = await Promise.race([ended, sleep(EXIT_WAIT_MS, undefined, { ref: false })]);
    throw new AgentFailed(exit?.errors ?? String(error));
  }

  const env = Object.entries(stage.server.env).map(([name, value]) => ({ name, value }));
  await agent
    .request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} })
    .catch(fail);
  const session: NewSessionRequest = { cwd: stage.cwd, mcpServers: [{ ...stage.server, env }] };
  const { sessionId } = await agent.request(methods.agent.session.new, session).catch(fail);
  return async (text) => {
    [said, lastChunk] = ['', ''];
    announced.clear();
    await agent.request(methods.agent.session.prompt, { sessionId, prompt: [{ type: 'text', text }] }).catch(fail);
    // Copilot ends its turn as usual when its model cannot be called, and gives the cause as a last message.
    if (lastChunk.startsWith('Error: ')) throw new AgentFailed(tailOf(lastChunk));
    return said;
  };
}

/** The kind counts too, since a command or a file of the agent's own could be named like the tool. */
function permit({ toolCall, options }: RequestPermissionRequest, earlier?: ToolCallUpdate): RequestPermissionResponse {
  const kind = toolCall.kind ?? earlier?.kind ?? 'other';
  const name = toolCall.name ?? earlier?.name ?? toolCall.title ?? earlier?.title ?? '';
  const wanted = kind === 'other' && PLAY_TOOL.test(name) ? 'allow_once' : 'reject_once';
  const option = options.find((one) => one.kind === wanted);
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
