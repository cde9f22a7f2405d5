// Frees what sessions hold: their checkouts after their end or in a long wait, and their records when the operator says.
import type { Services } from '../activities/runtime/attempt.ts';
import type { Baseline } from '../protocol/repository/baseline.ts';
import type { SessionState } from '../store/state.ts';
import { latestTreeOf } from '../store/state.ts';
import { SessionGone, type Store } from '../store/store.ts';
import { idsEndedBefore, idsWithOldCheckouts, markCheckoutsRemoved, unendedVersionsOn } from '../store/upkeep.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

/** When this process first saw a session at that version. */
type Sightings = Map<string, { version: number; sinceMs: number }>;

/** Gives one pass, to be run again and again. */
export function createRetention(services: Services): () => Promise<void> {
  let sightings: Sightings = new Map();
  return async () => {
    await retireEnded(services);
    sightings = await giveBackIdle(services, sightings);
    await services.workspaces.pruneShared();
    await eraseOld(services);
  };
}

async function retireEnded({ store, config, workspaces, workerId, warn }: Services): Promise<void> {
  const endedBefore = Date.now() - config.retention.checkoutMinutes * MINUTE_MS;
  for (const id of await idsWithOldCheckouts(store.db, workerId, endedBefore)) {
    const baseline = await baselineOf(store, id);
    // A store that cannot be made smaller is still whole, and must not hold up the other sessions.
    if (baseline) await workspaces.retire(id, baseline).catch((error) => warn(id, error));
    await workspaces.removeCheckouts(id);
    await markCheckoutsRemoved(store.db, id);
  }
}

async function giveBackIdle(services: Services, earlier: Sightings): Promise<Sightings> {
  const { store, config, workspaces, workerId, locks, warn } = services;
  const sightings: Sightings = new Map();
  for (const { id, version } of await unendedVersionsOn(store.db, workerId)) {
    const last = earlier.get(id);
    const sighting = last?.version === version ? last : { version, sinceMs: Date.now() };
    sightings.set(id, sighting);
    if (Date.now() - sighting.sinceMs < config.retention.waitingCheckoutMinutes * MINUTE_MS) continue;
    const baseline = workspaces.hasCheckouts(id) && (await baselineOf(store, id));
    // An attempt that begins after this test waits until the checkouts are gone, and makes them again.
    if (locks.isAtWork(id)) continue;
    // Once is enough for each version: the retries of an outage would only make them again.
    sighting.sinceMs = Number.POSITIVE_INFINITY;
    if (baseline) await workspaces.giveBackCheckouts(id, baseline).catch((error) => warn(id, error));
  }
  return sightings;
}

async function baselineOf(store: Store, id: string): Promise<Baseline | null> {
  try {
    return (await store.state(id)).baseline;
  } catch (error) {
    if (error instanceof SessionGone) return null;
    throw error;
  }
}

async function eraseOld({ store, config }: Services): Promise<void> {
  const { recordDays } = config.retention;
  if (recordDays === null) return;
  for (const id of await idsEndedBefore(store.db, Date.now() - recordDays * DAY_MS)) {
    if (holdsOnlyCopy(await store.state(id))) continue;
    // The reconciler starts the chore.
    await store.change(id, (draft) => {
      if (!draft.state.ledger.chore) draft.record({ type: 'choreAsked', chore: 'erase' });
    });
  }
}

/** Whether it has changed files that are neither on a branch nor in the user's working tree. */
function holdsOnlyCopy(state: SessionState): boolean {
  const { baseline, ledger } = state;
  const isApplied = ledger.applied && !ledger.wasLastApplyRefused;
  return !!baseline && latestTreeOf(state) !== baseline.startTree && !isApplied && !state.result?.branch;
}
