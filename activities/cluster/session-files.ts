// Lets a session's snapshots outlive the disk that they were made on. On a single machine all this does nothing.

import type { Baseline } from '../../protocol/repository/baseline.ts';
import { readPacks } from '../../store/packs.ts';
import type { Attempt } from '../runtime/attempt.ts';

const rebuilds = new Map<string, Promise<void>>();

/** To be stored in the very transaction that journals `object`. `since` is a tree that is journalled already. */
export async function packToStore(
  { services, id, baseline: stored }: Attempt,
  object: string | undefined,
  since: string | null,
  baseline = stored,
): Promise<Uint8Array | undefined> {
  if (!services.workerId || !object || object === since) return undefined;
  return services.workspaces.open(id, baseline).pack(object, since);
}

/** Before an attempt uses the workspace of a session that may have come from another worker. Throws `Blocked`. */
export async function requireFiles(attempt: Attempt): Promise<void> {
  const { services, id, state, baseline } = attempt;
  if (!services.workerId || !state.baseline || services.workspaces.has(id)) return;
  // Delegates arrive side by side.
  const rebuilt = rebuilds.get(id) ?? rebuild(attempt, id, id, baseline).finally(() => rebuilds.delete(id));
  rebuilds.set(id, rebuilt);
  await rebuilt;
}

/** Lends the name under which this machine has an earlier session's files, which may belong to another worker. */
export async function withFilesOf<T>(
  attempt: Attempt,
  earlierId: string,
  use: (storeId: string) => Promise<T>,
): Promise<T> {
  const { store, workspaces, workerId } = attempt.services;
  const { owner, baseline } = await store.state(earlierId);
  if (!workerId || (owner?.worker === workerId && workspaces.has(earlierId))) return use(earlierId);
  const copy = borrowedId(attempt.id);
  try {
    await rebuild(attempt, earlierId, copy, baseline as Baseline);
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
