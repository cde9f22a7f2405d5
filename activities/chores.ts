// What a user asks of a session after its end. The request is in the store, so Temporal alone cannot start one.

import { applyChange, NOT_APPLIED } from './deliver.ts';
import type { Attempt } from './runtime/attempt.ts';

export async function doChore(attempt: Attempt): Promise<{ conflict: string | null }> {
  if (attempt.state.chore === 'erase') {
    const { workspaces, forgetWorkflows, store } = attempt.services;
    await Promise.all([workspaces.remove(attempt.id), forgetWorkflows(attempt.id)]);
    // Last, because while the row is there a crash is followed by another try.
    await store.erase(attempt.id);
    return { conflict: null };
  }
  if (attempt.state.chore !== 'apply') return { conflict: null };

  const conflict = await applyChange(attempt);
  await attempt.change(({ state }) => {
    if (state.chore === 'apply') state.chore = null;
    if (conflict || !state.result) return;
    const limitations = state.result.limitations.filter((limitation) => !limitation.startsWith(NOT_APPLIED));
    state.result = { ...state.result, limitations, delivered: true };
  });
  return { conflict: conflict && (await attempt.services.redact(conflict)) };
}
