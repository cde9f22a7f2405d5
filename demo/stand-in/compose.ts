// Turns a scripted reply into an answer that carries its place in the script, and reads that place back.
import { randomBytes } from 'node:crypto';
import type { ScriptedReply } from '../replies.ts';
import type { Answer, Part, Prompt } from './dialect.ts';

const BYTES_PER_TOKEN = 4;

export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

/**
 * The place is in each call's id, or else at the end of the text. A reply without an `index` uses up no step, and
 * neither does one that is empty or that the sender drops.
 */
export function compose(reply: ScriptedReply, index: number | undefined, { bytes, newBytes }: Prompt): Answer {
  const calls = (reply.calls ?? []).map(({ name, input }, position) => ({
    id: callIdStart(index, position) + randomBytes(4).toString('hex'),
    name,
    input,
  }));
  const isMarked = reply.text && calls.length === 0 && index !== undefined;
  const text = isMarked ? `${reply.text} (scripted step ${index})` : (reply.text ?? '');
  return {
    text,
    calls,
    stopReason: reply.stopReason ?? (calls.length > 0 ? 'tool_use' : 'end_turn'),
    usage: {
      input_tokens: 0,
      cache_creation_input_tokens: tokensIn(newBytes),
      cache_read_input_tokens: tokensIn(bytes) - tokensIn(newBytes),
      output_tokens: tokensIn(outputBytes({ text, calls })),
      ...reply.usage,
    },
  };
}

export function outputBytes({ text, calls }: Pick<Answer, 'text' | 'calls'>): number {
  return Buffer.byteLength(text + calls.map(({ name, input }) => name + JSON.stringify(input)).join(''));
}

export function callIdStart(index: number | undefined, position: number): string {
  return `toolu_${index === undefined ? 'extra' : `step${index}`}_${position}_`;
}

/** The index of the reply that comes next. */
export function placeAfter(parts: Part[]): number {
  for (const part of parts.toReversed()) {
    if (part.kind !== 'reply') continue;
    const mark = /^toolu_step(\d+)_/.exec(part.callIds[0] ?? '') ?? /\(scripted step (\d+)\)$/.exec(part.text);
    if (mark) return Number(mark[1]) + 1;
  }
  return 0;
}
