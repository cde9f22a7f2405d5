// The diff that is stored with a session, so that reading it needs no worker.

import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { Diff } from '../../store/snapshots.ts';
import { DiffTooLarge, type Workspace } from '../../workspace/workspace.ts';

/** What `apply` starts from: in a follow-up, the tree before the earlier changes that were never applied. */
export function treeBeforeEarlier({ tree, origin }: Baseline): string {
  return origin.unapplied[0] ?? tree;
}

/** Throws `DiffTooLarge` if the session's own change is over the limit. */
export async function diffOf(
  workspace: Workspace,
  baseline: Baseline,
  tree: string,
  before = treeBeforeEarlier(baseline),
): Promise<Diff> {
  const bytes = await workspace.diff(baseline.tree, tree);
  if (before === baseline.tree) return { tree, bytes };
  return workspace.diff(before, tree).then(
    (withEarlier) => ({ tree, bytes, withEarlier }),
    (error) => ({ tree, bytes, earlierOverMegabytes: overLimit(tree)(error).overMegabytes }),
  );
}

/** Turns `DiffTooLarge` into a record of it, so that an older diff is not served as this one. */
export function overLimit(tree: string): (error: unknown) => Diff {
  return (error) => {
    if (!(error instanceof DiffTooLarge)) throw error;
    return { tree, bytes: new Uint8Array(), overMegabytes: error.reason.maxMegabytes };
  };
}
