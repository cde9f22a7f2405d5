// Every session's folder on this machine: `store/`, which git keeps, and `checkouts/`, where commands run.

import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Mutex } from 'async-mutex';
import { LRUCache } from 'lru-cache';
import type { Limits } from '../protocol/api/config.ts';
import type { Baseline } from '../protocol/repository/baseline.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { takeBaseline } from './baseline/baseline.ts';
import { forgetHashes } from './baseline/hashing.ts';
import { restoreStore } from './baseline/lost-store.ts';
import { rebuildStore } from './baseline/packs.ts';
import type { StartContext } from './baseline/start-types.ts';
import { KeptCaches } from './caches/kept.ts';
import { SharedCaches } from './caches/shared.ts';
import { SessionCheckout } from './checkout/checkout.ts';
import type { CheckoutContext } from './checkout/checkout-folder.ts';
import { CheckoutRefs } from './checkout/checkout-refs.ts';
import { forgetState } from './checkout/checkout-state.ts';
import { withDestination } from './delivery/destination.ts';
import { flushStore, GitStore } from './git/git-store.ts';
import { SharedHistory } from './git/shared-history.ts';
import { flushFolders, remove, withShortagesAsOutages } from './git/system/disk.ts';
import { DiskMeter } from './git/system/limits.ts';
import { isUnreadable, retryBesideUser } from './git/system/retry.ts';
import { createWorkspace } from './session-workspace.ts';
import { CHECKOUT_NAMES, type CheckoutName, type Workspace, type Workspaces } from './workspace.ts';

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

export function createWorkspaces({ home: givenHome, sandbox, limits, mayUse = async () => true }: Options): Workspaces {
  mkdirSync(join(givenHome, 'workspaces'), { recursive: true, mode: 0o700 });
  const home = realpathSync(givenHome);
  const withCheckouts = new Map<string, { workspace: Workspace; checkouts: Map<CheckoutName, SessionCheckout> }>();
  // These hold no state, and ended sessions are among them, so only the latest are kept.
  const withoutCheckouts = new LRUCache<string, Workspace>({ max: 200 });
  const sharedCaches = new SharedCaches(join(home, 'caches'));
  const sharedHistory = new SharedHistory(join(home, 'history'));
  const lastChanges = new Map<string, Promise<unknown>>();

  function folderOf(sessionId: string): string {
    if (!/^\w[\w-]*$/.test(sessionId)) throw new Error(`${JSON.stringify(sessionId)} is not a session id.`);
    return join(home, 'workspaces', sessionId);
  }

  /** Runs `work` after all that was queued for this session before. */
  async function inTurn<T>(sessionId: string, work: () => Promise<T>): Promise<T> {
    const result = (lastChanges.get(sessionId) ?? Promise.resolve()).then(work, work);
    lastChanges.set(sessionId, result);
    try {
      return await result;
    } finally {
      if (lastChanges.get(sessionId) === result) lastChanges.delete(sessionId);
    }
  }

  /** Makes or removes part of a session's folder, once its checkouts are closed. */
  function change<T>(sessionId: string, work: (folder: string) => Promise<T>): Promise<T> {
    return inTurn(sessionId, async () => {
      await Promise.all(checkoutsOf(sessionId).map((checkout) => checkout.close()));
      try {
        return await withShortagesAsOutages(home, () => work(folderOf(sessionId)));
      } finally {
        withCheckouts.delete(sessionId);
        withoutCheckouts.delete(sessionId);
      }
    });
  }

  /** Removes these parts of `checkouts/`, or all of it. */
  async function removeCheckouts(folder: string, parts = ['']): Promise<void> {
    // A checkout that a crash leaves half removed must not be mistaken for a complete one.
    for (const name of CHECKOUT_NAMES) forgetState(join(folder, 'checkouts', name));
    for (const part of parts) await remove(join(folder, 'checkouts', part));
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
      mkdirSync(folder, { recursive: true, mode: 0o700 });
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

  function contextOf(sessionId: string, baseline: Baseline): CheckoutContext {
    const store = new GitStore(folderOf(sessionId), baseline.origin.format);
    if (has(sessionId)) store.initialize(baseline.origin.settings.excludes);
    const repository = baseline.origin.toolchains?.length ? baseline.origin.workTree : null;
    const caches = join(store.folder, 'checkouts/caches');
    return {
      store,
      baseline,
      sandbox,
      limits,
      authorFirst: new Mutex(),
      meter: new DiskMeter(store.folder, limits),
      refs: new CheckoutRefs(store, baseline.origin),
      keptCaches: new KeptCaches(caches, sharedCaches, repository, limits.sessionDiskMegabytes),
    };
  }

  const has = (sessionId: string) =>
    [READY, 'store/objects'].every((part) => existsSync(join(folderOf(sessionId), part)));
  const checkoutsOf = (sessionId: string) => [...(withCheckouts.get(sessionId)?.checkouts.values() ?? [])];

  return {
    has,
    begin(sessionId, source, signal) {
      const take = (startContext: StartContext) => takeBaseline(startContext, source).then(withDestination);
      const begin = () => retryBesideUser(() => fill(sessionId, signal, take), isUnreadable);
      // The earlier session's store must not be packed or removed while it is read.
      return source.from ? inTurn(source.from.storeId ?? source.from.sessionId, begin) : begin();
    },
    rebuild: (sessionId, baseline, packs, signal) =>
      fill(sessionId, signal, (startContext) => rebuildStore(startContext, baseline, packs)),
    restore: (sessionId, baseline, remains, signal) =>
      fill(sessionId, signal, (startContext) => restoreStore(startContext, baseline, remains)),
    hasLostCheckout: (sessionId) => checkoutsOf(sessionId).some((checkout) => checkout.isLost()),
    removeCheckouts: (sessionId) => change(sessionId, removeCheckouts),
    hasCheckouts: (sessionId) =>
      CHECKOUT_NAMES.some((name) => existsSync(join(folderOf(sessionId), 'checkouts', name))),
    giveBackCheckouts: (sessionId, baseline) =>
      change(sessionId, async (folder) => {
        const inUse = withCheckouts.get(sessionId)?.checkouts.get('author');
        const author = has(sessionId) && (inUse ?? new SessionCheckout('author', contextOf(sessionId, baseline)));
        if (author && !author.isLost()) await author.setAside();
        // The copy of the user's refs stays, since the worker's `.git` names them.
        await removeCheckouts(folder, [...CHECKOUT_NAMES, 'caches']);
      }),
    retire: (sessionId, baseline) =>
      change(sessionId, async (folder) => {
        await removeCheckouts(folder);
        if (!has(sessionId)) return;
        const { store } = contextOf(sessionId, baseline);
        forgetHashes(store);
        await sharedHistory.compact(store, baseline.origin);
      }),
    async remove(sessionId) {
      await change(sessionId, removeAll);
      await sharedHistory.prune();
    },
    async settled(sessionId) {
      while (lastChanges.has(sessionId)) await lastChanges.get(sessionId)?.catch(() => {});
    },
    async pruneShared() {
      await sharedHistory.prune();
      await sharedCaches.prune();
    },

    open(sessionId, baseline) {
      const known = withCheckouts.get(sessionId)?.workspace ?? withoutCheckouts.get(sessionId);
      if (known) return known;
      const context = contextOf(sessionId, baseline);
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
