import { Readable } from 'node:stream';
import { z } from 'zod';
import type { SessionEvent } from '../../protocol/api/session.ts';
import { hasEnded } from '../../protocol/api/status.ts';
import { sessionEventOf } from '../../protocol/text/events.ts';
import type { Context } from '../../service/context.ts';
import { eventsAfter } from '../../store/events.ts';
import { statusOfSession } from '../../store/views.ts';
import { identifyTokenHash } from '../auth.ts';
import { HttpProblem } from '../problems.ts';
import { type App, checkedId, idParams, problems, responseSchema } from '../route.ts';

const EVENTS_IN_A_READ = 200;
/** Keeps proxies from closing a stream on which a model is thinking. */
const KEEP_ALIVE_MS = 15_000;

export function eventRoutes(app: App, context: Context): void {
  let openStreams = 0;
  const schema = {
    summary: 'Server-sent events, until the session ends',
    description: 'The events are status, step, check, report, escalation, decision and note.',
    params: idParams,
    headers: z.object({
      'last-event-id': z
        .string()
        .regex(/^\d{0,9}$/, 'must be the id of an event')
        .optional(),
    }),
    response: { 200: responseSchema('The events.', 'text/event-stream', z.unknown()), ...problems },
  };
  app.get('/sessions/:id/events', { schema }, async ({ params, headers, tokenHash }, reply) => {
    const id = checkedId(params);
    await statusOfSession(context.store.db, id);
    // Its `close` event is past, so it would never be counted out again.
    if (reply.raw.destroyed) return reply.hijack();
    const { eventStreams } = context.config.limits;
    if (openStreams >= eventStreams) {
      throw new HttpProblem(
        429,
        'too_many_streams',
        `${eventStreams} event streams are open (limits.eventStreams). Close one.`,
      );
    }
    const closed = new AbortController();
    openStreams += 1;
    reply.raw.once('close', () => {
      openStreams -= 1;
      closed.abort();
    });
    const stream = Readable.from(frames(context, id, tokenHash, Number(headers['last-event-id'] ?? 0), closed.signal), {
      objectMode: false,
    });
    return reply
      .type('text/event-stream')
      .headers({ 'cache-control': 'no-cache', 'x-accel-buffering': 'no' })
      .send(stream);
  });
}

/** Events go out at the pace of the reader. */
async function* frames(
  context: Context,
  id: string,
  tokenHash: string | null,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const { store } = context;
  let [lastSeq, sentAt] = [after, 0];
  for await (const _ of store.watch(id, signal)) {
    // A stream can last for days, and must not outlast its token.
    if (!(await identifyTokenHash(context, tokenHash))) return;
    // Read first, so that no event can come between the last one sent and the end.
    const isOver = hasEnded(await statusOfSession(store.db, id));
    for (let full = true; full; ) {
      const events = await eventsAfter(store.db, id, lastSeq, EVENTS_IN_A_READ);
      full = events.length === EVENTS_IN_A_READ;
      lastSeq = events.at(-1)?.seq ?? lastSeq;
      if (!events.length && Date.now() - sentAt < KEEP_ALIVE_MS) break;
      sentAt = Date.now();
      yield events.map((event) => frameOf(event.seq, sessionEventOf(event))).join('') || ':\n\n';
    }
    if (isOver) return;
  }
}

function frameOf(seq: number, { type, data }: SessionEvent): string {
  return `id: ${seq}\nevent: ${type}\ndata: ${JSON.stringify(data)}\n\n`;
}
