import { z } from 'zod';
import { exchangeEntrySchema, sessionPageSchema, sessionSchema, statusSchema } from '../../protocol/api/session.ts';
import { exchangeEntryOf } from '../../protocol/text/entries.ts';
import { sarifOf } from '../../protocol/text/formats/sarif.ts';
import { transcriptText } from '../../protocol/text/formats/transcript.ts';
import { failureOf } from '../../protocol/text/repository/failures.ts';
import type { Context } from '../../service/context.ts';
import { sessionOf, withLinks } from '../../service/sessions.ts';
import { entriesAfter } from '../../store/events.ts';
import { readDiff } from '../../store/snapshots.ts';
import { isUnderWay, listViews } from '../../store/views.ts';
import { HttpProblem } from '../problems.ts';
import { type App, checkedId, idParams, MAX_WAIT_SECONDS, problems, responseSchema, waitUntil } from '../route.ts';

const wait = z.coerce.number().min(0).max(MAX_WAIT_SECONDS).default(0);
const MAX_QUERY_CHARACTERS = 500;
const INT32_MAX = 2 ** 31 - 1;

const listQuery = z.object({
  status: statusSchema.optional(),
  q: z
    .string()
    .max(MAX_QUERY_CHARACTERS)
    .optional()
    .describe('Words, or their beginnings, in the task, the target or the title.'),
  repo: z
    .string()
    .regex(/^[^\0]*$/, 'must not hold a NUL character')
    .optional()
    .describe('Sessions in this folder or below it, or on this URL.'),
  since: z
    .union([z.iso.date(), z.iso.datetime({ offset: true })], 'must be a date or a time, such as 2027-01-31T09:00:00Z')
    .optional()
    .describe('Sessions created then or later. A date is in UTC.'),
  limit: z.coerce.number().int().min(1).max(200).default(20),
  cursor: z
    .string()
    .regex(/^[1-9]\d{0,8}$/, 'must be the `next` of a page')
    .optional(),
  idPrefix: z
    .string()
    .regex(/^[0-9a-f]{1,32}$/, 'must be the start of a session id')
    .optional(),
});

export function readRoutes(app: App, context: Context): void {
  const { db } = context.store;
  const isPastRunning = async (id: string): Promise<boolean> => !(await isUnderWay(db, id));
  const document = (summary: string, mediaType: string, schema: z.ZodType = z.string()) => ({
    schema: { summary, params: idParams, response: { 200: responseSchema(summary, mediaType, schema), ...problems } },
  });

  app.get(
    '/sessions',
    {
      schema: {
        summary: 'List sessions, newest first',
        querystring: listQuery,
        response: { 200: sessionPageSchema, ...problems },
      },
    },
    async ({ query: { cursor, since, ...filter } }) => {
      const sinceMs = since === undefined ? undefined : Date.parse(since);
      const { items, next } = await listViews(db, { ...filter, sinceMs, before: Number(cursor ?? 0) });
      return { items: items.map((view) => withLinks(context, view)), next: next === null ? null : `${next}` };
    },
  );

  app.get(
    '/sessions/:id',
    {
      schema: {
        summary: 'A session',
        params: idParams,
        querystring: z.object({ wait: wait.describe('Seconds to hold the answer while the session is running.') }),
        response: { 200: sessionSchema, ...problems },
      },
    },
    async ({ params, query }, reply) => {
      const id = checkedId(params);
      if (query.wait) await waitUntil(context, id, query.wait, reply, () => isPastRunning(id));
      return sessionOf(context, id);
    },
  );

  app.get(
    '/sessions/:id/exchange',
    {
      schema: {
        summary: 'The reports, checks, decisions and notes, as data',
        params: idParams,
        querystring: z.object({
          after: z.coerce.number().int().min(0).max(INT32_MAX).default(0).describe('How many entries to leave out.'),
          wait: wait.describe('Seconds to hold an empty answer while the session is running.'),
        }),
        response: { 200: z.object({ items: z.array(exchangeEntrySchema) }), ...problems },
      },
    },
    async ({ params, query }, reply) => {
      const id = checkedId(params);
      const hasNews = async (): Promise<boolean> =>
        (await isPastRunning(id)) || (await context.store.state(id)).entryCount > query.after;
      await waitUntil(context, id, query.wait, reply, hasNews);
      return { items: (await entriesAfter(db, id, query.after)).map(exchangeEntryOf) };
    },
  );

  app.get(
    '/sessions/:id/transcript',
    document('The outcome and the whole exchange', 'text/markdown'),
    async ({ params }, reply) => {
      const session = await sessionOf(context, checkedId(params));
      return reply
        .type('text/markdown; charset=utf-8')
        .send(transcriptText(session, (await entriesAfter(db, session.id, 0)).map(exchangeEntryOf)));
    },
  );

  const diff = document("The worker's files as they are now, against the baseline", 'text/x-diff');
  const earlier = z
    .stringbool()
    .default(false)
    .describe('In a follow-up, add the earlier changes that were not applied.');
  app.get(
    '/sessions/:id/diff',
    { schema: { ...diff.schema, querystring: z.object({ earlier }) } },
    async ({ params, query }, reply) => {
      const id = checkedId(params);
      const bytes = await readDiff(db, id, query.earlier);
      const state = bytes.length && !query.earlier ? undefined : await context.store.state(id);
      const ownLimit = bytes.length ? undefined : state?.diffOverMegabytes;
      const maxMegabytes = ownLimit ?? (query.earlier ? state?.earlierOverMegabytes : undefined);
      if (!maxMegabytes) return reply.type('text/x-diff').send(bytes);
      const { message } = failureOf({ kind: 'diff_too_large', maxMegabytes });
      const remedy = ownLimit
        ? 'The files are kept, and can be applied once the session has ended.'
        : `That counts the earlier sessions' changes. \`hubo diff ${id} --own\` leaves them out.`;
      throw new HttpProblem(409, 'diff_too_large', `${message} ${remedy}`);
    },
  );

  const sarif = document('The open findings as SARIF 2.1.0', 'application/sarif+json', z.looseObject({}));
  app.get('/sessions/:id/sarif', sarif, async ({ params }, reply) =>
    reply.type('application/sarif+json').send(JSON.stringify(sarifOf(await sessionOf(context, checkedId(params))))),
  );
}
