// The tool `hubo_play`, for a host's subagent and for an agent that Hubo has started.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { type PlayAnswer, playSchema } from '../../protocol/api/play.ts';
import type { Client } from '../client.ts';
import type { Host } from './hosts.ts';
import { nextPage } from './pages.ts';

/** The part of a host's output limit that is kept for all but the move's text. */
const FRAME_BYTES = 600;
const NO_PICTURES = 'Your host may not show you pictures. If you cannot see one that matters, say so in your report.';

export const playInput = playSchema.extend({
  resume: z.string().optional().describe('Where a long answer goes on.'),
});

export const PLAY_TOOL = {
  title: 'Play a role in a Hubo session',
  description:
    "Plays your role. With no `calls` it gives what is new. Then send `calls` to the role's tools, with that answer's `step`.",
  // All that it does happens in Hubo's sandboxed copy, so a host need not ask the user at each call.
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
};

export async function play(
  client: Client,
  key: string,
  { resume, ...body }: z.infer<typeof playInput>,
  host: Host,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const answer = await client.play(key, body, signal);
  const { state, step } = answer;
  const page = nextPage([answer.text], resume, host.outputBytes - FRAME_BYTES);
  // Only a move can be asked for again. Results that ended a turn come again with the next move.
  const more = state === 'move' ? page.resume : undefined;
  const next = more ? `there is more, so call again with no calls and resume "${more}"` : nextOf(answer);
  const due = more ? [] : (answer.images ?? []);
  const images = host.pictures === 'none' ? [] : due;
  const unseen = host.pictures && due.length ? `\n\n${NO_PICTURES}` : '';
  const text = `${page.texts[0]}${unseen}\n\nNext: ${next}.`.trimStart();

  const content: CallToolResult['content'] = [
    { type: 'text', text },
    ...images.map(({ mediaType, base64 }) => ({ type: 'image' as const, mimeType: mediaType, data: base64 })),
  ];
  // Claude Code then stops the agent by itself, which saves the model call in which it would only say "Done".
  const stops = (state === 'idle' || state === 'ended') && !answer.playsBoth;
  const result = { content, ...(stops && { _meta: { 'claude/endTurn': true } }) };
  const isKnown = Number.isFinite(host.outputBytes);
  // A host that prefers the structured content would show its model nothing else.
  if (host.playsInText || (images.length && isKnown && !host.passesText)) return result;
  const shown = isKnown ? text : answer.text;
  return { ...result, structuredContent: { state, step, ...(!host.passesText && { text: shown }), resume: more } };
}

function nextOf({ state, step, playsBoth }: PlayAnswer): string {
  if (playsBoth && (state === 'idle' || state === 'ended')) return 'this role has no move, so go on with hubo_wait';
  switch (state) {
    case 'move':
      return `send calls with step ${step}`;
    case 'busy':
      return 'Hubo is still at work, so call again with no calls';
    case 'idle':
      return 'it is not your turn. Stop, and say only "Done". You will be woken';
    case 'ended':
      return 'the session has ended. Stop, and say only "Done"';
  }
}
