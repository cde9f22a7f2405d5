// Holds a session back while `concurrency.sessions` others are ahead of it. Temporal does the waiting, between tries.

import type { Ledger } from '../protocol/ledger/ledger.ts';
import { isInRounds } from '../protocol/ledger/phases.ts';
import { mostSessionsAtWork } from '../service/descriptors.ts';
import { Outage } from '../service/errors.ts';
import { sessionsAhead } from '../store/queue.ts';
import type { Attempt, Services } from './runtime/attempt.ts';

const SOONEST_TRY_MS = 500;
const LATEST_TRY_MS = 30_000;

export class Queued extends Outage {}

/** From 1, or 0 if it need not wait. Only turns and checks do: a baseline, a delivery and a cancel never. */
export async function placeInQueue(services: Services, id: string, ledger: Ledger): Promise<number> {
  if (!isInRounds(ledger) || ledger.escalation) return 0;
  return Math.max(0, (await sessionsAhead(services.store.db, id)) + 1 - sessionsAtOnce(services));
}

/** A cluster's queue is for all its workers, so one worker's descriptors say nothing about it. */
function sessionsAtOnce({ store, config }: Services): number {
  return Math.min(config.concurrency.sessions, store.isShared ? Infinity : mostSessionsAtWork());
}

export async function admit(attempt: Attempt): Promise<void> {
  await requireTurn(attempt);
  if (attempt.state.progress?.stalled) await attempt.show('hubo', 'leaving the queue');
}

/** A session that tries again after an outage joins the back of the queue first. */
export async function rejoinQueue(attempt: Attempt): Promise<void> {
  if (!attempt.state.outage) return;
  if (attempt.state.outage === 'leftQueue') {
    await attempt.change(({ state }) => {
      state.outage = 'backInQueue';
    });
  }
  await requireTurn(attempt);
  await attempt.change(({ state }) => {
    state.outage = undefined;
  });
}

async function requireTurn({ services, id, ledger }: Attempt): Promise<void> {
  const place = await placeInQueue(services, id, ledger);
  if (place) {
    const limit = sessionsAtOnce(services);
    const cause =
      limit < services.config.concurrency.sessions ? 'the limit of open files (ulimit -Hn)' : 'concurrency.sessions';
    // The further back, the less often it looks.
    const retryMs = Math.min(SOONEST_TRY_MS * (1 + Math.floor((4 * (place - 1)) / limit)), LATEST_TRY_MS);
    throw new Queued(`Number ${place} in the queue: ${cause} lets ${limit} work at once.`, retryMs);
  }
}
