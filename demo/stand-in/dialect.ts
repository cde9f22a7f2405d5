// What the stand-in's two APIs have in common.
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { z } from 'zod';
import { describeIssues } from '../../protocol/api/problems.ts';
import type { Breakage, ErrorFault } from '../replies.ts';

export interface Dialect {
  /** Throws the first rule that the request breaks. */
  parse(source: string, headers: IncomingHttpHeaders): Prompt;
  /** Streams the content, and returns a function that ends the reply normally. */
  stream(answer: Answer, prompt: Prompt, send: Send): () => void;
}

export type Send = (data: object | string, event?: string) => void;

/** A request to either API, in a common form. */
export interface Prompt {
  /** The request as it was sent. */
  body: Record<string, unknown>;
  system: string;
  tools: string[];
  /** The text of the first message. */
  opening: string;
  /** Everything after the system prompt, in order. */
  parts: Part[];
  bytes: number;
  /** What this request adds to the one before it, which a cache could not have held. */
  newBytes: number;
  /** A hash that ties a reply's reasoning to the conversation before it. */
  signature?: string;
}

export type Part =
  | { kind: 'user'; text: string }
  | { kind: 'result'; callId: string; text: string; isError: boolean }
  /** The reply's text, and the ids of its calls. */
  | { kind: 'reply'; text: string; callIds: string[] };

export interface Answer {
  text: string;
  calls: { id: string; name: string; input: unknown }[];
  stopReason: string;
  usage: Record<'input_tokens' | 'cache_creation_input_tokens' | 'cache_read_input_tokens' | 'output_tokens', number>;
}

/** The reasoning text of every reply. No user may ever see it. */
export const HIDDEN_REASONING = 'scripted-hidden-reasoning';

const PING_MS = 50;

export function assertRule(holds: unknown, rule: string): asserts holds {
  if (!holds) throw new Error(rule);
}

/** Gives the body as it was sent, since a schema's output has its keys in another order. */
export function parseBody<Body>(source: string, schema: z.ZodType<Body>): Body {
  // JSON.stringify escapes a surrogate only when it is alone, and JSON.parse lets that through.
  const checkString = (name: string, value: unknown): unknown => {
    assertRule(
      name.isWellFormed() && (typeof value !== 'string' || value.isWellFormed()),
      'A string holds a lone surrogate',
    );
    return value;
  };
  const body = JSON.parse(source, /\\ud[89a-f]/i.test(source) ? checkString : undefined);
  const { error } = schema.safeParse(body);
  if (error) throw new Error(describeIssues(error.issues));
  return body;
}

export function sizes(source: string, messages: { role: string }[]): Pick<Prompt, 'bytes' | 'newBytes'> {
  const bytes = Buffer.byteLength(source);
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  return { bytes, newBytes: lastReply < 0 ? bytes : Buffer.byteLength(JSON.stringify(messages.slice(lastReply))) };
}

/** In two pieces, which may split a character, as a real stream's do. */
export function halves(text: string): string[] {
  return [text.slice(0, text.length / 2), text.slice(text.length / 2)];
}

/** The body suits both SDKs. */
export function sendError(response: ServerResponse, { status, type, message, code, headers }: ErrorFault): void {
  const error = { type, message, ...(code && { code, details: { error_code: code } }) };
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error }));
}

export function sendStream(response: ServerResponse, begin: (send: Send) => () => void, breakage?: Breakage): void {
  let frames = '';
  const send: Send = (data, event) => {
    frames += `${event ? `event: ${event}\n` : ''}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
  };
  const finish = begin(send);
  if (!breakage) finish();
  if (breakage === 'error')
    send({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }, 'error');

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (breakage === 'drop') {
    response.write(frames, () => response.destroy());
  } else if (breakage === 'ping') {
    response.write(frames);
    const pings = setInterval(() => response.write('event: ping\ndata: {"type": "ping"}\n\n'), PING_MS);
    response.on('close', () => clearInterval(pings));
  } else {
    response.end(frames);
  }
}
