// Only attachments may take a body past the usual limit.
import type { FastifyRequest } from 'fastify';
import { MAX_ATTACHED_BYTES } from '../protocol/api/attachments.ts';
import { BODY_TOO_LARGE, HttpProblem, MAX_BODY_BYTES } from './problems.ts';

/** Base64 takes four characters for three bytes, and a little more when it is wrapped into lines. */
export const MAX_BODY_BYTES_WITH_ATTACHMENTS = MAX_BODY_BYTES + 1.5 * MAX_ATTACHED_BYTES;

/** Runs before validation, so the body may have any shape. */
export async function limitRequest({ body }: FastifyRequest): Promise<void> {
  const { attachments, task } = (body ?? {}) as { attachments?: unknown; task?: unknown };
  const contents = (Array.isArray(attachments) ? attachments : [])
    .map((attachment) => attachment?.base64)
    .filter((base64) => typeof base64 === 'string');
  const attachedBytes = contents.reduce(
    (sum, base64) => sum + Buffer.byteLength(base64.replace(/\s/g, ''), 'base64'),
    0,
  );
  const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? '');
  // A task counts as the file that it came from, without the backslashes that JSON adds to its quotes and line ends.
  const escapeBytes = typeof task === 'string' ? jsonBytes(task) - Buffer.byteLength(task) : 0;
  if (attachedBytes > MAX_ATTACHED_BYTES || jsonBytes(body) - jsonBytes(contents) - escapeBytes > MAX_BODY_BYTES) {
    throw new HttpProblem(413, 'body_too_large', BODY_TOO_LARGE);
  }
}
