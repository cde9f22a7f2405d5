// What a host is told so that its subagents play the roles whose engine is `external`.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { EXTERNAL, sideSchema } from '../../protocol/api/play.ts';
import type { SessionRequest } from '../../protocol/api/request.ts';
import type { Session } from '../../protocol/api/session.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import type { Client } from '../client.ts';
import type { Host } from './hosts.ts';

type Awaited = NonNullable<Session['awaitedAgent']>;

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

/** Joins each external side, and gives the text for its subagent. It saves the host a model call for each. */
export async function briefsOf(client: Client, { id, mode, engines }: Session, host: Host): Promise<string[]> {
  const sides = sideSchema.options.filter((side) => engines[side] === EXTERNAL);
  const keys = await Promise.all(sides.map((side) => client.join(id, { side })));
  return sides.map(
    (side, at) => `For the ${MODES[mode][side].role}'s subagent alone:\n${briefOf(keys[at] ?? '', host)}`,
  );
}

/** `wait` is the call that follows, and `woken` the last turn for which the host has been told this. */
export function wakeText(id: string, awaited: Awaited, wait: string, woken?: number): string {
  const { side, role, turn, hasJoined, playsBoth } = awaited;
  if (playsBoth) return `Play the ${role}'s turn yourself, by calling hubo_play with its key. Afterwards, ${wait}.`;
  const join = `call hubo_join with ${JSON.stringify({ id, side })}`;
  if (!hasJoined) return `The ${role} needs a subagent: ${join}. Once it has stopped, ${wait}.`;
  const wake = `the ${role}'s subagent with "Your turn.", or start it if you have not`;
  if (woken !== turn) return `Wake ${wake}. In the same reply, ${wait}.`;
  return `The ${role} has not reported. Unless it is still at work, wake ${wake}; if it or its text is gone, ${join}. Once it has stopped, ${wait}.`;
}

export function joinAnswer(key: string, host: Host, playsBoth = false): CallToolResult {
  const next = playsBoth
    ? "Next: go on with hubo_wait. When it is this role's turn, play it yourself, as below."
    : 'Next: start a new subagent that has none of this conversation, with only the text below. Give this key to no other.';
  const text = `${next}\n\n${briefOf(key, host)}`;
  return { content: [{ type: 'text', text }], structuredContent: { key, text } };
}

function briefOf(key: string, { isShell }: Host): string {
  const input = JSON.stringify({ key });
  const call = isShell
    ? `Pipe ${input} to the command "hubo mcp hubo_play", allowing each call 60 s`
    : `Call hubo_play with ${input}`;
  return `You play one role in a Hubo session. ${call}, and do what its answers say. Do nothing else.`;
}
