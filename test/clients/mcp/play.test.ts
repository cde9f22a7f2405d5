import { expect, test } from 'vitest';
import { hostNamed } from '../../../clients/mcp/hosts.ts';
import { play } from '../../../clients/mcp/play.ts';

const PICTURE = { mediaType: 'image/png', base64: 'AAAA' };

function shown(host: string, answer: object) {
  const client = { play: async () => ({ state: 'move', step: 3, text: 'A "line".', ...answer }) };
  return play(client, 'key', {}, hostNamed(host), new AbortController().signal);
}

test('a move has its fields as structured content, except in Claude Code, which would show them as JSON', async () => {
  expect((await shown('any', {})).structuredContent).toEqual({ state: 'move', step: 3, text: 'A "line".' });
  expect(await shown('claude-code', {})).toEqual({
    content: [{ type: 'text', text: 'A "line".\n\nNext: send calls with step 3.' }],
  });
});

test.each([
  [{ state: 'busy' }, 'call again with no calls', false],
  [{ state: 'idle' }, 'Stop', true],
  [{ state: 'ended' }, 'Stop', true],
  [{ state: 'idle', playsBoth: true }, 'go on with hubo_wait', false],
])('at %j the agent is told "%s"', async (answer, words, stops) => {
  const { content, _meta } = await shown('claude-code', answer);
  expect([content[0].text, !!_meta?.['claude/endTurn']]).toEqual([expect.stringContaining(words), stops]);
});

test('a picture is not hidden behind structured content, and an agent that may miss one is told so', async () => {
  const inCodex = await shown('codex', { images: [PICTURE] });
  expect([inCodex.content[1].data, inCodex.structuredContent]).toEqual(['AAAA', undefined]);
  expect((await shown('openclaw', { images: [PICTURE] })).content).toEqual([
    { type: 'text', text: expect.stringContaining('may not show you pictures') },
  ]);
});
