// Stopping short of agreement, for now or for good. Either way the user gets the diff so far.
import { isUndecided } from '../../protocol/ledger/record.ts';
import { DatabaseUnavailable } from '../../store/errors.ts';
import { requireFiles } from '../cluster/session-files.ts';
import { type Diff, diffToStore, storeDiff } from '../diffs.ts';
import type { Attempt } from './attempt.ts';

export async function pause(attempt: Attempt, kind: 'budget' | 'blocked', question: string): Promise<void> {
  const diff = await diffSoFar(attempt);
  await attempt.change(async (draft) => {
    const { ledger } = draft.state;
    // Another delegate may have paused the session first.
    if (ledger.escalation || !isUndecided(ledger)) return;
    await storeDiff(draft, diff);
    draft.record({ type: 'paused', kind, question });
  });
}

export async function endCancelled(attempt: Attempt): Promise<void> {
  if (attempt.ledger.phase !== 'cancelling') return;
  const diff = await diffSoFar(attempt);
  await attempt.change(async (draft) => {
    await storeDiff(draft, diff);
    draft.record({ type: 'ended', as: 'cancelled' });
  });
}

/** A broken workspace may be the very reason to stop, so it must not prevent it. The last stored diff then stands. */
async function diffSoFar(attempt: Attempt): Promise<Diff | undefined> {
  if (!attempt.state.baseline || attempt.state.diffTree === attempt.latestTree) return undefined;
  try {
    await requireFiles(attempt);
    return await diffToStore(attempt, attempt.latestTree);
  } catch (error) {
    if (error instanceof DatabaseUnavailable) throw error;
    attempt.services.warn(attempt.id, error);
    return undefined;
  }
}
