// The activities. Any of them may run twice, or be asked for by a workflow that is behind the store, so each one
// does whatever of its kind is next, if anything, and answers with where the session stands.

import { type StepOutcome, step } from '../agent/conversation/step.ts';
import type { Outline } from '../protocol/ledger/outline.ts';
import { isUndecided } from '../protocol/ledger/phases.ts';
import { hideSecrets, secretsOf } from '../protocol/secrets.ts';
import type { TurnInput } from '../protocol/workflow.ts';
import { check } from '../referee/checks.ts';
import { currentMove } from '../store/state.ts';
import { SessionGone } from '../store/store.ts';
import { admit, placeInQueue, rejoinQueue } from './admit.ts';
import { doChore } from './chores.ts';
import type { Placement } from './cluster/placement.ts';
import { requireFiles } from './cluster/session-files.ts';
import { decide, type Signal } from './decide.ts';
import { deliver } from './deliver.ts';
import { notify } from './notify.ts';
import { prepare } from './prepare.ts';
import { Attempt, type Services } from './runtime/attempt.ts';
import type { SessionLocks } from './runtime/locks.ts';
import { endCancelled } from './runtime/pause.ts';
import { Runner } from './runtime/runner.ts';

export interface Activities {
  load(sessionId: string): Promise<Outline>;
  place(sessionId: string): Promise<{ taskQueue?: string }>;
  prepare(sessionId: string): Promise<Outline>;
  admit(sessionId: string): Promise<Outline>;
  step(sessionId: string, input: TurnInput, workflowId: string): Promise<StepOutcome | Outline>;
  check(sessionId: string): Promise<Outline>;
  decide(sessionId: string, signal: Signal): Promise<Outline & { ignored?: string }>;
  deliver(sessionId: string): Promise<Outline>;
  cancel(sessionId: string): Promise<Outline>;
  notify(sessionId: string, escalationId: string | null, webhookIndex: number): Promise<void>;
  chore(sessionId: string): Promise<{ conflict: string | null }>;
}

/** The lock for everything but a delegate's work. Each delegate has a lock of its own. */
const MAIN = 'main';

export function createActivities(services: Services, locks: SessionLocks, placement: Placement): Activities {
  const { store } = services;
  const runner = new Runner(services, locks);
  /** For where a session begins on this worker, or goes on after a decision. The API may be another process. */
  const reloading =
    <Given extends unknown[], Result>(activity: (...given: Given) => Result) =>
    (...given: Given) => {
      services.reloadConfig();
      return activity(...given);
    };
  return {
    load: reloading((id) => runner.guard(id, async () => runner.outline(id, await placement.adopt(id)))),
    place: reloading((id) =>
      runner.guard(id, () => placement.place(id).then((state) => runner.outline(id, state), ifGone({}))),
    ),
    prepare: reloading((id) => runner.run(id, MAIN, prepare)),
    admit: (id) => runner.run(id, MAIN, admit),
    check: (id) =>
      runner.run(id, MAIN, async (attempt) => {
        await rejoinQueue(attempt);
        await requireFiles(attempt);
        return check(attempt);
      }),
    deliver: (id) => runner.run(id, MAIN, deliver),
    notify: (id, escalationId, index) => runner.guard(id, () => notify(services, id, escalationId, index)),

    step(id, input, workflowId) {
      const isRole = input.conversation === 'author' || input.conversation === 'challenger';
      return runner.run(id, isRole ? MAIN : input.conversation, async (attempt) => {
        // The session gave up its place in the queue while it waited for its agent.
        const isBack = currentMove(attempt.state)?.status === 'answered';
        if (isBack && (await placeInQueue(services, id, attempt.ledger))) return undefined;
        await rejoinQueue(attempt);
        await requireFiles(attempt);
        return step(attempt, input, workflowId);
      });
    },

    decide: reloading((id, signal) =>
      runner.run(id, MAIN, async (attempt) => {
        const ignored = await decide(attempt, signal);
        return {
          ...(await runner.outline(id, attempt.state)),
          ignored: await store.redact(hideSecrets(ignored, secretsOf(attempt.ledger.terms))),
        };
      }),
    ),

    async cancel(id) {
      await runner.guard(id, async () => {
        const phase = await store.change(id, (draft) => {
          if (isUndecided(draft.state.ledger)) draft.record({ type: 'cancelAsked' });
          return draft.state.ledger.phase;
        });
        // Temporal would tell the running attempts only at their next heartbeat.
        if (phase === 'cancelling') await locks.interrupt(id);
      });
      return runner.run(id, MAIN, endCancelled);
    },

    chore: (id) =>
      runner.guard(id, () =>
        locks
          .run(id, MAIN, async (signals) => doChore(new Attempt(services, id, await store.state(id), signals)))
          .catch(ifGone({ conflict: null })),
      ),
  };
}

function ifGone<T>(answer: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof SessionGone) return answer;
    throw error;
  };
}
