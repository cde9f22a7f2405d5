// Every session's folder on this machine: `store/`, which git keeps, and `checkouts/`, where commands run.

import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Limits } from '../protocol/api/config.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { takeBaseline } from './baseline/baseline.ts';
import { loadInstructions } from './baseline/instructions.ts';
import { restoreStore } from './baseline/lost-store.ts';
import { packSnapshot, rebuildStore } from './baseline/packs.ts';
import { commitMessages } from './baseline/review-targets.ts';
import type { StartContext } from './baseline/start-types.ts';
import { KeptCaches } from './caches/kept.ts';
import { SharedCaches } from './caches/shared.ts';
import { SessionCheckout } from './checkout/checkout.ts';
import type { CheckoutContext } from './checkout/checkout-folder.ts';
import { CheckoutRefs } from './checkout/checkout-refs.ts';
import { forgetState } from './checkout/checkout-state.ts';
import { hasInstalled } from './checkout/dependencies.ts';
import { apply, planApply, treeBeforeUndone } from './delivery/apply.ts';
import { makeBranch, planBranch } from './delivery/branch.ts';
import { withDestination } from './delivery/destination.ts';
import { diffstat } from './delivery/diffstat.ts';
import { composeTree } from './git/compose.ts';
import { exactDiff, listChanges, listPatches } from './git/diffs.ts';
import { filesAt, readFiles } from './git/files.ts';
import { flushStore, GitStore } from './git/git-store.ts';
import { flushFolders, remove, withShortagesAsOutages } from './git/system/disk.ts';
import { DiskMeter } from './git/system/limits.ts';
import { isUnreadable, retryBesideUser } from './git/system/retry.ts';
import type { CheckoutName, Workspace, Workspaces } from './workspace.ts';

interface Options {
  /** `HUBO_HOME`. */
  home: string;
  sandbox: Sandbox;
  limits: Limits;
  /** Whether the operator lets sessions read a URL. It is asked about the submodules of a cloned repository. */
  mayUse?: (url: string) => Promise<boolean>;
}

/** Written last, so that a store which a crash left half made does not count. */
const READY = 'ready';
const CHECKOUT_NAMES: CheckoutName[] = ['author', 'challenger', 'referee'];

export function createWorkspaces({ home: givenHome, sandbox, limits, mayUse = async () => true }: Options): Workspaces {
  mkdirSync(join(givenHome, 'workspaces'), { recursive: true, mode: 0o700 });
  const home = realpathSync(givenHome);
  const withCheckouts = new Map<string, { workspace: Workspace; checkouts: Map<CheckoutName, SessionCheckout> }>();
  // These hold no state, and ended sessions are among them, so only the latest are kept.
  const withoutCheckouts = new LRUCache<string, Workspace>({ max: 200 });
  const sharedCaches = new SharedCaches(join(home, 'caches'));
  const lastChanges = new Map<string, Promise<unknown>>();

  function folderOf(sessionId: string): string {
    if (!/^\w[\w-]*$/.test(sessionId)) throw new Error(`${JSON.stringify(sessionId)} is not a session id.`);
    return join(home, 'workspaces', sessionId);
  }

  /** Makes or removes part of a session's folder, after earlier such changes have finished and its checkouts are closed. */
  async function change<T>(sessionId: string, work: (folder: string) => Promise<T>): Promise<T> {
    const run = async () => {
      await Promise.all(
        [...(withCheckouts.get(sessionId)?.checkouts.values() ?? [])].map((checkout) => checkout.close()),
      );
      try {
        return await withShortagesAsOutages(home, () => work(folderOf(sessionId)));
      } finally {
        withCheckouts.delete(sessionId);
        withoutCheckouts.delete(sessionId);
      }
    };
    const result = (lastChanges.get(sessionId) ?? Promise.resolve()).then(run, run);
    lastChanges.set(sessionId, result);
    try {
      return await result;
    } finally {
      if (lastChanges.get(sessionId) === result) lastChanges.delete(sessionId);
    }
  }

  async function removeAll(folder: string): Promise<void> {
    rmSync(join(folder, READY), { force: true });
    await remove(folder);
  }

  function fill<T>(
    sessionId: string,
    signal: AbortSignal,
    work: (startContext: StartContext) => Promise<T>,
  ): Promise<T> {
    return change(sessionId, async (folder) => {
      signal.throwIfAborted();
      await removeAll(folder);
      mkdirSync(folder);
      try {
        const result = await work({ folder, home, limits, mayUse, signal });
        await flushStore(folder);
        writeFileSync(join(folder, READY), '');
        await flushFolders([folder, dirname(folder)]);
        return result;
      } catch (error) {
        await removeAll(folder);
        throw error;
      }
    });
  }

  const has = (sessionId: string) => existsSync(join(folderOf(sessionId), READY));

  return {
    has,
    pruneCaches: () => sharedCaches.prune(),
    begin: (sessionId, source, signal) =>
      retryBesideUser(
        () => fill(sessionId, signal, (startContext) => takeBaseline(startContext, source).then(withDestination)),
        isUnreadable,
      ),
    rebuild: (sessionId, baseline, packs, signal) =>
      fill(sessionId, signal, (startContext) => rebuildStore(startContext, baseline, packs)),
    restore: (sessionId, baseline, remains, signal) =>
      fill(sessionId, signal, (startContext) => restoreStore(startContext, baseline, remains)),
    hasLostCheckout: (sessionId) =>
      [...(withCheckouts.get(sessionId)?.checkouts.values() ?? [])].some((checkout) => checkout.isLost()),
    remove: (sessionId) => change(sessionId, removeAll),
    removeCheckouts: (sessionId) =>
      change(sessionId, async (folder) => {
        // A checkout that a crash leaves half removed must not be mistaken for a complete one.
        for (const name of [...CHECKOUT_NAMES, 'clone']) forgetState(join(folder, 'checkouts', name));
        await remove(join(folder, 'checkouts'));
      }),

    open(sessionId, baseline) {
      const known = withCheckouts.get(sessionId)?.workspace ?? withoutCheckouts.get(sessionId);
      if (known) return known;
      const store = new GitStore(folderOf(sessionId), baseline.origin.format);
      if (has(sessionId)) store.initialize(baseline.origin.settings.excludes);
      const context = {
        store,
        baseline,
        sandbox,
        limits,
        meter: new DiskMeter(store.folder, limits),
        refs: new CheckoutRefs(store, baseline.origin),
        keptCaches: new KeptCaches(
          join(store.folder, 'checkouts/caches'),
          sharedCaches,
          baseline.origin.toolchains?.length ? baseline.origin.workTree : null,
          limits.sessionDiskMegabytes,
        ),
      };
      const workspace = createWorkspace(sessionId, context, (name) => {
        if (!has(sessionId) || lastChanges.has(sessionId))
          throw new Error(`This machine does not have the files of session ${sessionId}.`);
        const entry = withCheckouts.get(sessionId) ?? { workspace, checkouts: new Map() };
        withCheckouts.set(sessionId, entry);
        const checkout = entry.checkouts.get(name) ?? new SessionCheckout(name, context);
        entry.checkouts.set(name, checkout);
        return checkout;
      });
      withoutCheckouts.set(sessionId, workspace);
      return workspace;
    },
  };
}

function createWorkspace(
  sessionId: string,
  { store, baseline, limits }: CheckoutContext,
  checkout: (name: CheckoutName) => SessionCheckout,
): Workspace {
  const withOutages = <T>(work: () => Promise<T>) => withShortagesAsOutages(store.folder, work);
  return {
    checkout,
    async keepWarmCaches({ share }) {
      await checkout('referee').keepCaches(share);
      // A copy that fails here is made again when it is needed.
      for (const name of CHECKOUT_NAMES)
        checkout(name)
          .copyCachesAhead()
          .catch(() => {});
    },
    changes: (from, to) => withOutages(() => listChanges(store, from, to)),
    patches: (from, to, context) => withOutages(() => listPatches(store, from, to, limits.diffMegabytes, context)),
    diff: (from, to) => withOutages(() => exactDiff(store, from, to, limits.diffMegabytes)),
    diffstat: (from, to) => withOutages(() => diffstat(store, from, to)),
    compose: (tree, other, files) => withOutages(() => composeTree(store, tree, other, files)),
    files: (tree, paths) => withOutages(() => filesAt(store, baseline.origin.workTree, tree, paths)),
    readFiles: (tree, paths) => withOutages(() => readFiles(store, tree, paths)),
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
