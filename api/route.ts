// What the routes have in common.
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { FastifyBaseLogger, FastifyInstance, FastifyReply } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { problemSchema } from '../protocol/api/session.ts';
import type { Context } from '../service/context.ts';
import { SessionGone } from '../store/store.ts';

export type App = FastifyInstance<Server, IncomingMessage, ServerResponse, FastifyBaseLogger, ZodTypeProvider>;

export const MAX_WAIT_SECONDS = 60;
export const PROBLEM_TYPE = 'application/problem+json';

export const idempotencyHeaders = z.object({ 'idempotency-key': z.string().min(1).optional() });
export const idParams = z.object({ id: z.string() });

export const problems = { default: responseSchema('A problem document.', PROBLEM_TYPE, problemSchema) };

export function responseSchema<T extends z.ZodType>(
  description: string,
  mediaType: string,
  schema: T,
): { description: string; content: Record<string, { schema: T }> } {
  return { description, content: { [mediaType]: { schema } } };
}

/** Treats a malformed id as a missing session, so that it never reaches a database query. */
export function checkedId({ id }: { id: string }): string {
  if (!/^[0-9a-f]{1,32}$/.test(id)) throw new SessionGone(JSON.stringify(id.slice(0, 64)));
  return id;
}

/** Waits until the condition holds, the time is up or the caller disconnects. Returns whether the condition holds. */
export async function waitUntil(
  { store }: Context,
  id: string,
  seconds: number,
  reply: FastifyReply,
  condition: () => Promise<boolean>,
): Promise<boolean> {
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), seconds * 1000);
  reply.raw.once('close', () => over.abort());
  try {
    for await (const _ of store.watch(id, over.signal)) if (await condition()) return true;
    return false;
  } finally {
    clearTimeout(timer);
  }
}
