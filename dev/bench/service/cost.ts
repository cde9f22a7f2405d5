// What a run of requests costs in bytes, weighted as the Messages API prices tokens, with its prompt cache simulated.
import type { ScriptedRequest } from '../../../demo/scripted-model.ts';

const WEIGHTS = { read: 0.1, '5m': 1.25, '1h': 2, output: 5 };

interface Body {
  tools: object[];
  system: object[];
  messages: { content: object[] }[];
  cache_control?: { ttl?: '5m' | '1h' };
}

/**
 * It relies on what Hubo's requests are like: a role's only grow, and have one breakpoint of an hour after the system
 * prompt and one at the end. With `slowTurns`, the five-minute entries expire at each hand-off.
 */
export function costOf(requests: ScriptedRequest[], slowTurns: boolean): number {
  const cached = new Map<string, { forAnHour: number; atAll: number }>();
  let cost = 0;
  for (const [at, { role, prompt, outputBytes }] of requests.entries()) {
    const { tools, system, messages, cache_control } = (prompt as unknown as { body: Body }).body;
    const fixed = bytesOf([...tools, ...system]);
    const whole = fixed + bytesOf(messages.flatMap(({ content }) => content));
    const lifetime = cache_control?.ttl ?? '5m';
    const { forAnHour = 0, atAll = 0 } = cached.get(role) ?? {};
    const read = slowTurns && requests[at - 1]?.role !== role ? forAnHour : atAll;
    const longWrite = Math.max(fixed - read, 0);
    cost += WEIGHTS.read * read + WEIGHTS['1h'] * longWrite + WEIGHTS[lifetime] * (whole - read - longWrite);
    cost += WEIGHTS.output * outputBytes;
    cached.set(role, { forAnHour: lifetime === '1h' ? whole : Math.max(forAnHour, fixed), atAll: whole });
  }
  return cost;
}

function bytesOf(blocks: object[]): number {
  return blocks.reduce(
    (bytes: number, block) => bytes + Buffer.byteLength(JSON.stringify({ ...block, cache_control: undefined })),
    0,
  );
}
