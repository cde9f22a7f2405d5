// The diff that the API serves. It is stored, so that reading it needs no worker.
import type { Draft } from '../store/draft.ts';
import { writeDiff } from '../store/snapshots.ts';
import type { Attempt } from './runtime/attempt.ts';

export interface Diff {
  tree: string;
  bytes: Buffer;
}

/** Undefined if the stored one is of this tree already. */
export async function diffToStore(attempt: Attempt, tree: string): Promise<Diff | undefined> {
  if (attempt.state.diffTree === tree) return undefined;
  return { tree, bytes: await attempt.workspace.diff(attempt.baseline.tree, tree) };
}

export async function storeDiff(draft: Draft, diff: Diff | undefined): Promise<void> {
  if (!diff) return;
  await writeDiff(draft.db, draft.id, diff.bytes);
  draft.state.diffTree = diff.tree;
}
