// What a host is told so that its subagents play the roles whose engine is `external`.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { EXTERNAL } from '../../protocol/api/play.ts';
import type { SessionRequest } from '../../protocol/api/request.ts';
import type { Session } from '../../protocol/api/session.ts';
import type { Client } from '../client.ts';

export type Awaited = NonNullable<Session['awaitedAgent']>;

/** The request, with `external` for each side that it leaves to an engine with no key. */
export async function withSubagents(client: Client, request: SessionRequest): Promise<SessionRequest> {
  const [{ items, defaults }, earlier] = await Promise.all([
    client.engines(),
    // The start itself says what is wrong with `from`.
    request.from === undefined ? undefined : client.get(request.from).catch(() => undefined),
  ]);
  const keyless = Object.entries(earlier?.engines ?? defaults).filter(([, engine]) =>
    items.some(({ name, lacksKey }) => name === engine && lacksKey),
  );
  if (!keyless.length) return request;
  return {
    ...request,
    engines: { ...Object.fromEntries(keyless.map(([side]) => [side, EXTERNAL])), ...request.engines },
  };
}

export function hasSubagents({ engines }: Session): boolean {
  return Object.values(engines).includes(EXTERNAL);
}

/** The role that the host has to start or wake. Hubo looks after the agents that it starts itself. */
export function awaitedSubagent({ awaitedAgent, engines }: Session): Awaited | undefined {
  return awaitedAgent && engines[awaitedAgent.side] === EXTERNAL ? awaitedAgent : undefined;
}

/** `woken` is the last turn for which the host has been told this. */
export function wakeText(id: string, { side, role, turn, hasJoined }: Awaited, woken?: number): string {
  const join = `call hubo_join with ${JSON.stringify({ id, side })}`;
  if (!hasJoined) return `The ${role} needs a subagent: ${join}`;
  const wake = `the ${role}'s subagent with only "Your turn." (if it is gone, ${join})`;
  return woken === turn ? `The ${role} has not reported. Unless it is still at work, wake ${wake}` : `Wake ${wake}`;
}

export function joinAnswer(key: string, playsBoth = false): CallToolResult {
  const brief = `You play one role in a Hubo session. Call hubo_play with ${JSON.stringify({ key })}, and do what its answers say until one tells you to stop. Use no other tool.`;
  const shell = `If you have no such tool, even by searching, pipe its JSON input to the command "hubo mcp hubo_play", allowing it 60 s.`;
  const next = playsBoth
    ? 'Next: play this role yourself, as below. Where you are told to stop, go on with hubo_wait.'
    : 'Next: start a new subagent that has none of this conversation, with only the text below. Give this key to no other.';
  const text = `${next}\n\n${brief} ${shell}`;
  return { content: [{ type: 'text', text }], structuredContent: { key, text } };
}
