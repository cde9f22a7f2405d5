import { randomBytes } from 'node:crypto';
import { DEFAULT_ENGINE } from '../../protocol/api/config.ts';
import { requestSchema, type SessionRequest } from '../../protocol/api/request.ts';
import { sessionSchema } from '../../protocol/api/session.ts';
import { BadRequest, type Earlier, specOf } from '../../protocol/api/spec.ts';
import { hasEnded } from '../../protocol/api/status.ts';
import { newLedger } from '../../protocol/ledger/ledger.ts';
import { prepareAttachments } from '../../service/attachments.ts';
import type { Context } from '../../service/context.ts';
import { withSessionSecrets } from '../../service/session-secrets.ts';
import { sessionOf } from '../../service/sessions.ts';
import { readAttachments } from '../../store/attachments.ts';
import { hashOf } from '../../store/claims.ts';
import { entriesAfter } from '../../store/events.ts';
import { newState } from '../../store/state.ts';
import { SessionGone } from '../../store/store.ts';
import { viewOf } from '../../store/views.ts';
import { limitRequest, MAX_BODY_BYTES_WITH_ATTACHMENTS } from '../body-limits.ts';
import { reloadConfig, requireAllowedRepo, requireKnownEngines } from '../permissions.ts';
import { HttpProblem, keyReused } from '../problems.ts';
import { type App, checkedId, idempotencyHeaders, problems } from '../route.ts';

export function createRoute(app: App, context: Context): void {
  const schema = {
    summary: 'Start a session',
    description: 'The same Idempotency-Key gives the same session again, with status 200.',
    headers: idempotencyHeaders,
    body: requestSchema,
    response: { 200: sessionSchema, 201: sessionSchema, ...problems },
  };
  const options = { schema, bodyLimit: MAX_BODY_BYTES_WITH_ATTACHMENTS, preValidation: limitRequest };
  app.post('/sessions', options, async ({ body, headers, caller }, reply) => {
    const key = headers['idempotency-key'] ? hashOf([caller, headers['idempotency-key']]) : null;
    const createdId = (await earlierAnswer(context, key, body)) ? undefined : await create(context, key, body);
    const id = createdId ?? (await earlierAnswer(context, key, body)) ?? '';
    return reply
      .code(createdId ? 201 : 200)
      .header('location', `/sessions/${id}`)
      .send(await sessionOf(context, id));
  });
}

/** Gives nothing if a request with the same key got there first. */
async function create(
  context: Context,
  idempotencyKey: string | null,
  request: SessionRequest,
): Promise<string | undefined> {
  reloadConfig(context);
  const { config, store, outbox } = context;
  const engines = { author: DEFAULT_ENGINE, challenger: DEFAULT_ENGINE, ...config.defaultEngines };
  const earlier = request.from === undefined ? undefined : await earlierSession(context, request.from);
  const { spec, terms } = specOf(request, engines, earlier);
  requireKnownEngines(config, terms.engines);
  if (spec.repo) await requireAllowedRepo(config, spec.repo);
  const attachments =
    earlier && !request.attachments
      ? await readAttachments(store.db, earlier.id)
      : await prepareAttachments(
          request.attachments ?? [],
          withSessionSecrets(context.redact, () => terms),
        );

  const id = randomBytes(6).toString('hex');
  const state = newState(newLedger(spec.mode, terms));
  if (!(await store.create({ id, spec, attachments, state, idempotencyKey, requestHash: hashOf(request) })))
    return undefined;
  await outbox.start(id).catch((error) => context.warn(id, error));
  return id;
}

async function earlierAnswer(
  { store }: Context,
  key: string | null,
  request: SessionRequest,
): Promise<string | undefined> {
  const found = key ? await store.byIdempotencyKey(key) : undefined;
  if (found && found.requestHash !== hashOf(request)) throw keyReused();
  return found?.id;
}

async function earlierSession({ store }: Context, from: string): Promise<Earlier> {
  try {
    const id = checkedId({ id: from });
    const [view, state, spec] = await Promise.all([viewOf(store.db, id), store.state(id), store.spec(id)]);
    if (!hasEnded(view.status)) {
      throw new HttpProblem(
        409,
        'session_not_ended',
        `from: ${id} is still ${view.status}. Send it a note, or wait for its end.`,
      );
    }
    if (!state.baseline)
      throw new BadRequest('from', `${id} never began, so there is nothing to follow up. Start anew.`);
    const repoConfig = state.baseline.config;
    const openFindings = view.findings.filter(({ status }) => status === 'open');
    return {
      id,
      spec,
      terms: state.ledger.terms,
      repoConfig,
      openFindings,
      entries: await entriesAfter(store.db, id, 0),
    };
  } catch (error) {
    throw error instanceof SessionGone ? new BadRequest('from', error.message) : error;
  }
}
