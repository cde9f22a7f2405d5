// The routes of agents from outside: one gives a side to an agent, and through the other that agent plays it.
import { isDeepStrictEqual } from 'node:util';
import type { FastifyRequest, onRequestAsyncHookHandler } from 'fastify';
import { z } from 'zod';
import { DEFAULT_ENGINE } from '../../protocol/api/config.ts';
import {
  engineKinds,
  enginesSchema,
  joinSchema,
  type PlayedCall,
  playAnswerSchema,
  playSchema,
} from '../../protocol/api/play.ts';
import { BadRequest } from '../../protocol/api/spec.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import { isUndecided } from '../../protocol/ledger/phases.ts';
import type { Context } from '../../service/context.ts';
import {
  agentOf,
  changeAgent,
  joinAs,
  newKey,
  noteTakeover,
  readCalls,
  sessionOfKey,
  sideOfKey,
  writeCalls,
} from '../../store/access/joined-agents.ts';
import { claim } from '../../store/claims.ts';
import type { Draft } from '../../store/draft.ts';
import type { SessionState } from '../../store/state.ts';
import { SessionGone } from '../../store/store.ts';
import { bearerOf } from '../auth.ts';
import { answerOf, offeredMove, standingOf } from '../play-answers.ts';
import { HttpProblem } from '../problems.ts';
import { type App, checkedId, idParams, problems, waitUntil } from '../route.ts';

/** Hosts give up on a tool after 60 s at the earliest. */
const HOLD_SECONDS = 45;

export function agentRoutes(app: App, context: Context): void {
  const { store } = context;
  const schema = {
    summary: 'Give a side whose engine is `external` to an agent',
    description: 'The key is shown only this once. A second key for a side ends the first.',
    params: idParams,
    body: joinSchema,
    response: { 201: z.object({ key: z.string() }), ...problems },
  };
  app.post('/sessions/:id/agents', { schema }, async ({ params, body: { side, playsBoth } }, reply) => {
    const id = checkedId(params);
    const key = newKey(id);
    const state = await store.change(id, async (draft) => {
      const { ledger } = draft.state;
      const engine = ledger.terms.engines[side];
      if (engineKinds(context.config).get(engine) !== 'external') {
        const remedy = 'Name "external" in `engines`, in the request or in the `amend` of a decision.';
        throw new HttpProblem(409, 'side_not_external', `The ${side}'s engine is "${engine}". ${remedy}`);
      }
      if (!isUndecided(ledger)) throw new HttpProblem(409, 'session_ended', 'The session has agreed or ended.');
      if (agentOf(draft.state, side).keyHash) noteTakeover(draft, side);
      joinAs(draft, side, key, playsBoth);
      await endAbsence(draft, side);
      return draft.state;
    });
    if (state.move?.status === 'withdrawn' || state.ledger.claim) await resume(context, id, state);
    return reply.code(201).send({ key });
  });

  const listSchema = { summary: 'List the engines', response: { 200: enginesSchema, ...problems } };
  app.get('/engines', { schema: listSchema }, async () => {
    // A mistake in the file is told to the request that starts a session.
    context.settings.reload();
    const { config } = context;
    const items = [...engineKinds(config)].map(([name, kind]) => {
      const variable = config.engines[name]?.apiKeyEnv;
      return { name, kind, lacksKey: !store.isShared && !!variable && !process.env[variable]?.trim() };
    });
    return { items, defaults: { author: DEFAULT_ENGINE, challenger: DEFAULT_ENGINE, ...config.defaultEngines } };
  });
}

/** Lets in only the holder of a side's key. */
export function requireKey(app: App, { store }: Context): onRequestAsyncHookHandler {
  app.decorateRequest('caller', '');
  return async (request, reply) => {
    const { id, key } = playerOf(request);
    try {
      if (!id) throw wrongKey();
      request.caller = `${id} ${sideOf(await store.state(id), key)}`;
    } catch (error) {
      reply.header('www-authenticate', 'Bearer');
      throw error instanceof SessionGone ? wrongKey() : error;
    }
  };
}

export function playRoute(app: App, context: Context): void {
  const { store } = context;
  const schema = {
    summary: 'Play a role, with its key as the bearer token',
    description: 'Without `calls` it only asks what is new. The answer is held for up to 45 s while nothing is.',
    body: playSchema.nullish(),
    response: { 200: playAnswerSchema, ...problems },
  };
  app.post('/play', { schema }, async (request, reply) => {
    const { id, key } = playerOf(request);
    const { step, calls = [] } = request.body ?? {};
    let state = await store.state(id);
    const side = sideOf(state, key);
    const hasPlayed = calls.length > 0 || standingOf(state, side) === 'busy';
    if (calls.length) {
      if (step === undefined) throw new BadRequest('step', 'required with `calls`. Send that of the last answer.');
      state = await store.change(id, (draft) => submit(draft, sideOf(draft.state, key), step, calls));
      if (state.move?.status === 'answered') void resume(context, id, state);
    }
    await waitUntil(context, id, HOLD_SECONDS, reply, async () => {
      state = await store.state(id);
      const standing = standingOf(state, sideOf(state, key));
      return standing === 'idle' ? hasPlayed : standing !== 'busy';
    });
    return {
      ...(await answerOf(store, id, state, side, hasPlayed)),
      playsBoth: agentOf(state, side).playsBoth || undefined,
    };
  });
}

async function submit(draft: Draft, side: Side, step: number, calls: PlayedCall[]): Promise<SessionState> {
  const { state } = draft;
  const move = offeredMove(state, side);
  if (move?.step === step) {
    await writeCalls(draft, side, step, calls);
    state.move = { ...move, status: 'answered' };
    changeAgent(state, side, { isNew: false, playedSeq: move.toSeq });
    await endAbsence(draft, side);
    return state;
  }
  const earlier = step <= agentOf(state, side).step ? await readCalls(draft.db, draft.id, side, step) : undefined;
  if (isDeepStrictEqual(earlier, JSON.parse(JSON.stringify(calls)))) return state;
  const remedy = 'Nothing was run. Ask again with no `calls`.';
  if (earlier) throw new HttpProblem(409, 'step_passed', `Other calls have answered step ${step}. ${remedy}`);
  if (move) throw new HttpProblem(409, 'step_passed', `This is step ${move.step}, not ${step}. ${remedy}`);
  throw new HttpProblem(409, 'out_of_turn', `It is not your move. ${remedy}`);
}

/** An agent that is back answers the block that its absence caused. */
async function endAbsence(draft: Draft, side: Side): Promise<void> {
  const { escalation, phase } = draft.state.ledger;
  if (phase !== side || escalation?.cause.kind !== 'agent_absent') return;
  await claim(draft, { escalationId: escalation.id }, `the ${escalation.cause.role}'s agent`);
}

/** Tells Temporal that the turn can go on. If this fails, the reconciler does it. */
async function resume({ outbox, warn }: Context, id: string, state: SessionState): Promise<void> {
  try {
    if (state.ledger.claim) await outbox.send(id);
    else if (state.move) await outbox.wake(state.move.workflowId);
  } catch (error) {
    warn(id, error);
  }
}

function playerOf(request: FastifyRequest): { id: string; key: string } {
  const key = bearerOf(request) ?? '';
  return { id: sessionOfKey(key) ?? '', key };
}

function sideOf(state: SessionState, key: string): Side {
  const side = sideOfKey(state, key);
  if (!side) throw wrongKey();
  return side;
}

function wrongKey(): HttpProblem {
  const cause = 'This is no key of a role, or a newer key has ended it.';
  return new HttpProblem(401, 'unauthorized', `${cause} POST /sessions/:id/agents gives one.`);
}
