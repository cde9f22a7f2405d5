// Frees what ended sessions hold: their checkouts soon, and their records when the operator says.
import type { Services } from '../activities/runtime/attempt.ts';
import type { SessionState } from '../store/state.ts';
import { latestTreeOf } from '../store/state.ts';
import { idsEndedBefore, idsWithOldCheckouts, markCheckoutsRemoved } from '../store/upkeep.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

export async function applyRetention({ store, config, workspaces, workerId }: Services): Promise<void> {
  const { checkoutMinutes, recordDays } = config.retention;
  for (const id of await idsWithOldCheckouts(store.db, workerId, Date.now() - checkoutMinutes * MINUTE_MS)) {
    await workspaces.removeCheckouts(id);
    await markCheckoutsRemoved(store.db, id);
  }
  await workspaces.pruneCaches();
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
