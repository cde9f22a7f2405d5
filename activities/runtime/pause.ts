// Pauses a session for a decision, or ends it as cancelled. Either way the user gets the diff so far.

import { canHappen } from '../../protocol/ledger/record.ts';
import type { Pause } from '../../protocol/ledger/waiting/escalations.ts';
import { DatabaseUnavailable } from '../../store/database/errors.ts';
import type { Diff } from '../../store/snapshots.ts';
import { writeDiff } from '../../store/snapshots.ts';
import { requireFiles } from '../cluster/session-files.ts';
import type { Attempt } from './attempt.ts';

export async function pause(attempt: Attempt, cause: Pause): Promise<void> {
  const diff = await diffSoFar(attempt);
  await attempt.change(async (draft) => {
    const event = { type: 'paused', cause } as const;
    // Another delegate may have paused the session first.
    if (!canHappen(draft.state.ledger, event)) return;
    await writeDiff(draft, diff);
    draft.record(event);
  });
}

export async function endCancelled(attempt: Attempt): Promise<void> {
  if (attempt.ledger.phase !== 'cancelling') return;
  const diff = await diffSoFar(attempt);
  await attempt.change(async (draft) => {
    await writeDiff(draft, diff);
    draft.record({ type: 'ended', as: 'cancelled' });
  });
}

/** A broken workspace may be the very reason to stop, so it must not prevent it. The last stored diff then stands. */
async function diffSoFar(attempt: Attempt): Promise<Diff | undefined> {
  if (!attempt.state.baseline || attempt.state.diffTree === attempt.latestTree) return undefined;
  try {
    await requireFiles(attempt);
    return await attempt.diffSoFar(attempt.latestTree);
  } catch (error) {
    if (error instanceof DatabaseUnavailable) throw error;
    attempt.services.warn(attempt.id, error);
    return undefined;
  }
}
