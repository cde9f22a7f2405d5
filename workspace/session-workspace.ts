// One session's git store and checkouts, as the rest of Hubo uses them.

import { loadInstructions } from './baseline/instructions.ts';
import { packSnapshot } from './baseline/packs.ts';
import { commitMessages } from './baseline/review-targets.ts';
import type { SessionCheckout } from './checkout/checkout.ts';
import type { CheckoutContext } from './checkout/checkout-folder.ts';
import { hasInstalled } from './checkout/dependencies.ts';
import { apply, planApply, treeBeforeUndone } from './delivery/apply.ts';
import { makeBranch, planBranch } from './delivery/branch.ts';
import { diffstat } from './delivery/diffstat.ts';
import { composeTree } from './git/compose.ts';
import { exactDiff, listChanges, listPatches } from './git/diffs.ts';
import { filesAt, readFiles, withCopies } from './git/files.ts';
import { withShortagesAsOutages } from './git/system/disk.ts';
import type { CheckoutName, Workspace } from './workspace.ts';

export function createWorkspace(
  sessionId: string,
  { store, baseline, limits, keptCaches }: CheckoutContext,
  checkout: (name: CheckoutName) => SessionCheckout,
): Workspace {
  const withOutages = <T>(work: () => Promise<T>) => withShortagesAsOutages(store.folder, work);
  return {
    checkout,
    async keepWarmCaches({ share }) {
      await checkout('referee').keepCaches(share);
      // A copy that fails here is made again when it is needed.
      for (const name of ['author', 'challenger', 'referee'] as const)
        checkout(name)
          .copyCachesAhead()
          .catch(() => {});
    },
    dropEmittedCaches: () => keptCaches.dropEmitted(),
    changes: (from, to) => withOutages(() => listChanges(store, from, to)),
    patches: (from, to, context) => withOutages(() => listPatches(store, from, to, limits.diffMegabytes, context)),
    diff: (from, to) => withOutages(() => exactDiff(store, from, to, limits.diffMegabytes)),
    diffstat: (from, to) => withOutages(() => diffstat(store, from, to)),
    compose: (tree, other, files) => withOutages(() => composeTree(store, tree, other, files)),
    files: (tree, paths) => withOutages(() => filesAt(store, baseline.origin.workTree, tree, paths)),
    readFiles: (tree, paths) => withOutages(() => readFiles(store, tree, paths)),
    withCopies: (tree, paths, use) => withOutages(() => withCopies(store, tree, paths, use)),
    hasInstalled: (path) => hasInstalled(baseline.origin, path),
    instructions: () => withOutages(() => loadInstructions(store, baseline.origin)),
    commitMessages: () => withOutages(() => commitMessages(store, baseline.origin)),
    pack: (tree, since) => withOutages(() => packSnapshot(store, baseline, tree, since)),
    planBranch: (tree, message) => withOutages(() => planBranch(store, baseline, tree, message)),
    makeBranch: (plan) => withOutages(() => makeBranch(store, baseline, sessionId, plan)),
    treeBeforeUndone: () => withOutages(() => treeBeforeUndone(store, baseline)),
    planApply: (tree, isAsked = false) => withOutages(() => planApply(store, baseline, tree, isAsked)),
    apply: (plan) => withOutages(() => apply(store, baseline, sessionId, plan)),
  };
}
