// What a user asks of a session after its end. The request is in the store, so Temporal alone cannot start one.
import { applyConflictText } from '../protocol/text/repository/conflicts.ts';

import { applyChange } from './deliver.ts';
import type { Attempt } from './runtime/attempt.ts';

export async function doChore(attempt: Attempt): Promise<{ conflict: string | null }> {
  if (attempt.ledger.chore === 'erase') {
    await attempt.services.workspaces.remove(attempt.id);
    await attempt.services.erase(attempt.id);
    return { conflict: null };
  }
  if (attempt.ledger.chore !== 'apply') return { conflict: null };

  const conflict = await applyChange(attempt, true);
  await attempt.change((draft) => {
    const { state } = draft;
    if (state.ledger.chore === 'apply') draft.record({ type: 'choreDone', chore: 'apply' });
    if (conflict || !state.result) return;
    const limitations = state.result.limitations.filter(({ kind }) => kind !== 'not_applied');
    state.result = { ...state.result, limitations, delivered: true };
  });
  return { conflict: conflict && (await attempt.services.redact(applyConflictText(conflict))) };
}
