// What a user does to a session. Each act is stored first and sent to Temporal second, so a crash between loses nothing.

import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { decisionSchema, isUrl, text } from '../../protocol/api/request.ts';
import { sessionSchema } from '../../protocol/api/session.ts';
import { hasEnded } from '../../protocol/api/status.ts';
import type { Chore } from '../../protocol/ledger/ledger.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import { isUndecided, statusOf } from '../../protocol/ledger/phases.ts';
import { canHappen } from '../../protocol/ledger/record.ts';
import type { Context } from '../../service/context.ts';
import { sessionOf } from '../../service/sessions.ts';
import { claim, hashOf } from '../../store/claims.ts';
import { takeNoteKey } from '../../store/notes.ts';
import { reloadConfig, requireKnownEngines } from '../permissions.ts';
import { HttpProblem, keyReused } from '../problems.ts';
import { type App, checkedId, idempotencyHeaders, idParams, MAX_WAIT_SECONDS, problems, waitUntil } from '../route.ts';

const DECISION_WAIT_SECONDS = 15;

export function actionRoutes(app: App, context: Context): void {
  const { store, outbox } = context;
  const send = (id: string): Promise<void> => outbox.send(id).catch((error) => context.warn(id, error));
  const accepted = { params: idParams, response: { 202: sessionSchema, ...problems } };

  app.post(
    '/sessions/:id/decision',
    {
      schema: {
        summary: 'Answer the open escalation',
        description:
          '200 once it is taken, also for the same body again; 202 if it is stored but not taken within 15 s.',
        params: idParams,
        body: decisionSchema,
        response: { 200: sessionSchema, ...accepted.response },
      },
    },
    async ({ params, body, caller }, reply) => {
      const id = checkedId(params);
      reloadConfig(context);
      requireKnownEngines(context.config, body.amend?.engines ?? {});
      const refusal = await store.change(id, (draft) => claim(draft, body, caller));
      if (refusal)
        throw new HttpProblem(refusal.code === 'decision_does_not_answer' ? 422 : 409, refusal.code, refusal.detail);
      const isTaken = async (): Promise<boolean> => (await store.state(id)).ledger.escalation?.id !== body.escalationId;
      const [taken] = await Promise.all([waitUntil(context, id, DECISION_WAIT_SECONDS, reply, isTaken), send(id)]);
      return reply.code(taken ? 200 : 202).send(await sessionOf(context, id));
    },
  );

  app.post(
    '/sessions/:id/notes',
    {
      schema: {
        ...accepted,
        summary: 'Tell both roles something',
        description:
          'The role at work sees it in its next call, and the other at its next turn. The same Idempotency-Key sends it only once.',
        headers: idempotencyHeaders,
        body: z.strictObject({ text }),
      },
    },
    async ({ params, body, headers, caller }, reply) => {
      const id = checkedId(params);
      const key = headers['idempotency-key'];
      await store.change(id, async (draft) => {
        const earlier = key && (await takeNoteKey(draft, hashOf([caller, key]), body.text));
        if (earlier === 'same') return;
        if (earlier === 'other') throw keyReused();
        if (!isUndecided(draft.state.ledger)) throw tooLate('Start a follow-up, with `from`.');
        draft.record({ type: 'noted', text: body.text, by: caller });
      });
      return reply.code(202).send(await sessionOf(context, id));
    },
  );

  app.post(
    '/sessions/:id/cancel',
    { schema: { ...accepted, summary: 'Cancel, and keep the diff so far' } },
    async ({ params }, reply) => {
      const id = checkedId(params);
      await store.change(id, (draft) => {
        if (draft.state.ledger.phase === 'cancelling') return;
        if (!isUndecided(draft.state.ledger)) throw tooLate('There is nothing to cancel.');
        draft.record({ type: 'cancelAsked' });
      });
      await send(id);
      return reply.code(202).send(await sessionOf(context, id));
    },
  );

  app.post(
    '/sessions/:id/apply',
    {
      schema: {
        summary: 'Merge the change into the working tree',
        params: idParams,
        response: { 200: sessionSchema, ...problems },
      },
    },
    async ({ params }) => {
      const id = checkedId(params);
      const { mode, repo } = await store.spec(id);
      if (!MODES[mode].delivers || !repo || isUrl(repo)) {
        throw new HttpProblem(
          409,
          'nothing_to_apply',
          'Only a change to a folder can be applied. Fetch the diff instead.',
        );
      }
      const { conflict } = await runChore(context, id, 'apply');
      // The store is asked, because a chore that was tried again after a crash no longer knows of its conflict.
      const { applied, wasLastApplyRefused } = (await store.state(id)).ledger;
      if (!applied || wasLastApplyRefused)
        throw new HttpProblem(409, 'apply_conflict', conflict ?? 'Nothing was applied. Try again.');
      return sessionOf(context, id);
    },
  );

  app.delete(
    '/sessions/:id',
    {
      schema: {
        summary: 'Delete an ended session and all its data',
        params: idParams,
        response: { 204: z.undefined(), ...problems },
      },
    },
    async ({ params }, reply) => {
      await runChore(context, checkedId(params), 'erase');
      return reply.code(204).send();
    },
  );
}

async function runChore(context: Context, id: string, chore: Chore): Promise<{ conflict: string | null }> {
  await context.store.change(id, (draft) => {
    const { state } = draft;
    const status = statusOf(state.ledger);
    if (!hasEnded(status))
      throw new HttpProblem(409, 'session_not_ended', `The session is ${status}. Wait for its end, or cancel it.`);
    if (chore === 'apply' && !state.baseline)
      throw new HttpProblem(409, 'nothing_to_apply', 'The session never began.');
    if (!canHappen(state.ledger, { type: 'choreAsked', chore })) {
      throw new HttpProblem(
        409,
        'session_busy',
        `The session is being ${state.ledger.chore === 'apply' ? 'applied' : 'deleted'}.`,
      );
    }
    draft.record({ type: 'choreAsked', chore });
  });
  const result = context.outbox.startChore(id, chore).then(
    (handle) => handle.result(),
    (error) => context.warn(id, error),
  );
  const outcome = await Promise.race([result, sleep(MAX_WAIT_SECONDS * 1000, undefined, { ref: false })]);
  if (outcome) return outcome;
  throw new HttpProblem(503, 'not_done_yet', 'Saved. It will run when Temporal and a worker are available.');
}

function tooLate(remedy: string): HttpProblem {
  return new HttpProblem(409, 'session_ended', `The session has agreed or ended. ${remedy}`);
}
