// Lets a session's snapshots outlive the disk that they were made on.

import type { Baseline } from '../../protocol/repository/baseline.ts';
import { readPacks } from '../../store/cluster/packs.ts';
import { readDiff, rememberedTrees } from '../../store/snapshots.ts';
import type { Attempt } from '../runtime/attempt.ts';

const rebuilds = new Map<string, Promise<void>>();

/** Before an attempt uses the workspace of a session, which may be on another worker, or deleted. Throws `Blocked`. */
export async function requireFiles(attempt: Attempt): Promise<void> {
  const {
    services,
    id,
    state: { baseline },
  } = attempt;
  const { workspaces, workerId } = services;
  await workspaces.settled(id);
  if (!baseline || (workspaces.has(id) && !workspaces.hasLostCheckout(id))) return;
  const mend = (): Promise<void> => {
    if (workspaces.has(id)) return workspaces.removeCheckouts(id);
    return workerId ? rebuild(attempt, id, id, baseline) : restore(attempt, baseline);
  };
  // Delegates arrive side by side.
  const rebuilt = rebuilds.get(id) ?? mend().finally(() => rebuilds.delete(id));
  rebuilds.set(id, rebuilt);
  await rebuilt;
}

/** Calls `use` with the id under which this machine has an earlier session's files. It copies them here if need be. */
export async function withFilesOf<T>(
  attempt: Attempt,
  { sessionId: earlierId, baseline }: { sessionId: string; baseline: Baseline },
  use: (storeId: string) => Promise<T>,
): Promise<T> {
  const { store, workspaces, workerId } = attempt.services;
  const { owner } = await store.state(earlierId);
  if (!workerId || (owner?.worker === workerId && workspaces.has(earlierId))) return use(earlierId);
  const copy = borrowedId(attempt.id);
  try {
    await rebuild(attempt, earlierId, copy, baseline);
    return await use(copy);
  } finally {
    await workspaces.remove(copy);
  }
}

export function borrowedId(sessionId: string): string {
  return `${sessionId}-from`;
}

async function rebuild({ services, signal }: Attempt, id: string, as: string, baseline: Baseline): Promise<void> {
  await services.workspaces.rebuild(as, baseline, await readPacks(services.store.db, id), signal);
}

async function restore({ services, id, state, signal }: Attempt, baseline: Baseline): Promise<void> {
  const { db } = services.store;
  const { ledger, trees, plans } = state;
  const named = [ledger.tree, trees.author, trees.challenger, plans.branch?.commit ?? ''];
  const objects = [...named.filter(Boolean), ...(await rememberedTrees(db, id))];
  await services.workspaces.restore(id, baseline, { diff: await readDiff(db, id), objects }, signal);
}
