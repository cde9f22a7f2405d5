// What a host's requests to the Messages API cost in bytes, weighted as that API prices tokens, with a warm cache.
import { createHash } from 'node:crypto';

const WEIGHTS = { read: 0.1, '5m': 1.25, '1h': 2, uncached: 1, output: 5 };

export function costOf(requests: { body; outputBytes: number }[]): number {
  const cached = new Set<string>();
  let cost = 0;
  for (const { body, outputBytes } of requests) {
    const blocks = blocksOf(body);
    const lastRead = blocks.findLastIndex(({ prefix }) => cached.has(prefix));
    for (const [at, { prefix, bytes, lifetime }] of blocks.entries()) {
      const written = blocks.slice(at).find((later) => later.lifetime)?.lifetime ?? 'uncached';
      cost += bytes * WEIGHTS[at <= lastRead ? 'read' : written];
      if (lifetime) cached.add(prefix);
    }
    cost += WEIGHTS.output * outputBytes;
  }
  return cost;
}

/** In the order in which they are cached. A deferred tool is paid for where it is referred to. */
function blocksOf({ tools, system, messages }) {
  const listOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
  const all = [tools.filter((tool) => !tool.defer_loading), system, ...messages.map(({ content }) => content)];
  const hash = createHash('sha256');
  return all.flatMap(listOf).map((block) => {
    let lifetime: '5m' | '1h' | undefined;
    const text = JSON.stringify(block, (name, value) => {
      if (value?.type === 'tool_reference') return tools.find((tool) => tool.name === (value.tool_name ?? value.name));
      if (name !== 'cache_control') return value;
      lifetime = value.ttl ?? '5m';
    });
    return { prefix: hash.update(text).copy().digest('hex'), bytes: Buffer.byteLength(text), lifetime };
  });
}
