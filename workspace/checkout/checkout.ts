// One checkout of the project (the author's, challenger's or referee's). It runs the calls on it one at a time.

import { isDeepStrictEqual } from 'node:util';
import { Mutex } from 'async-mutex';
import { diskExcessText } from '../../protocol/text/repository/blocks.ts';
import type { SandboxPaths } from '../../sandbox/sandbox.ts';
import { ToolError } from '../../service/errors.ts';
import { withShortagesAsOutages } from '../git/system/disk.ts';
import type {
  Checkout,
  CheckoutName,
  InstallResult,
  Preparation,
  SetupCommand,
  SetupRecord,
  Sieve,
  Sifted,
} from '../workspace.ts';
import { findBuiltCaches } from './built-caches.ts';
import { type CheckoutContext, CheckoutFolder } from './checkout-folder.ts';
import { NewFiles } from './new-files.ts';
import { restore } from './restore.ts';
import { beforeInstall, setAside } from './set-aside.ts';
import { bringBack, isSetUp, runInstall, setUp, setUpAgain, stateUsableFor } from './setup.ts';
import { withEffect } from './setup-effect.ts';
import { takeSnapshot } from './snapshot.ts';

export class SessionCheckout implements Checkout {
  readonly sandboxPaths: SandboxPaths;
  private readonly folder: CheckoutFolder;
  private readonly mutex = new Mutex();
  private readonly closing = new AbortController();
  private newFiles: NewFiles;
  /** When the last call ended. Whatever has changed since then, a role changed. */
  private idleSinceMs = Date.now();
  /** The tree of the last `prepare`, whose services may still be running. */
  private served: string | null = null;
  /** The only tree that it has held since it was last clean. */
  private onlyTree: string | null = null;

  constructor(
    name: CheckoutName,
    private readonly context: CheckoutContext,
  ) {
    this.folder = new CheckoutFolder(name, context, this.closing.signal);
    this.sandboxPaths = this.folder.sandboxPaths;
    this.newFiles = new NewFiles(context.baseline.startTree, context.baseline.startTree);
  }

  prepare(preparation: Preparation): Promise<void> {
    const { tree, setup, keep, freshSetup, signal } = preparation;
    const { folder } = this;
    return this.exclusively(signal, async () => {
      this.newFiles = new NewFiles(this.context.baseline.startTree, tree);
      if (keep === 'nothing' || (tree !== this.served && keep === 'built')) await folder.stopServices();
      this.served = tree;
      const onlyTree = keep === 'nothing' || this.onlyTree === tree ? tree : null;
      this.onlyTree = null;
      await bringBack(folder, preparation);
      if (keep === 'nothing') folder.caches.takeOut();
      const usable = freshSetup && !this.hasSetupOf(tree) ? null : await stateUsableFor(folder, tree);
      const isRestored =
        usable &&
        (await isSetUp(folder.files.store, usable, setup, tree)) &&
        (await restore(folder, tree, await withEffect(folder.files.store, usable.effect, tree), keep));
      // Set-up for checks starts from nothing, so that no earlier tree or check affects its result.
      if (!isRestored) await setUp(folder, preparation, !usable || keep !== 'ignored');
      else if (keep === 'nothing') await folder.fillCaches();
      this.onlyTree = onlyTree;
    });
  }

  isLost(): boolean {
    return this.folder.isLost();
  }

  requirePresent(): void {
    if (this.isLost()) throw new Error(`${this.folder.path} was deleted while it was in use.`);
  }

  withServicesPaused<T>(work: () => Promise<T>): Promise<T> {
    return this.context.sandbox.withServicesPaused(this.sandboxPaths, work);
  }

  warmUp(): Promise<void> {
    return this.exclusively(undefined, () => this.folder.fillCaches());
  }

  /** Keeps nothing if a role's files or install commands may have had a part in what is here. */
  keepCaches(share: boolean): Promise<void> {
    return this.exclusively(undefined, async () => {
      const { baseline, keptCaches } = this.context;
      const { onlyTree, folder } = this;
      const { indexed, state } = folder;
      const isBaseline = onlyTree === baseline.tree || onlyTree === baseline.startTree;
      if (!onlyTree || !indexed || !isBaseline || !this.hasSetupOf(onlyTree)) return;
      if (state?.setup?.some(({ byWorker }) => byWorker) || !folder.uses('go', 'cargo', 'maven', 'typescript')) return;
      await folder.stopServices();
      const { caches, built } = await findBuiltCaches(folder.files, this.sandboxPaths, indexed);
      await keptCaches.keep(caches, built, share && !baseline.origin.isInherited, folder.signal);
    });
  }

  copyCachesAhead(): Promise<void> {
    return this.folder.caches.copyAhead(this.closing.signal);
  }

  isBeingMade(): boolean {
    return this.mutex.isLocked() && !this.folder.state;
  }

  hasSetupOf(tree: string): boolean {
    const { setup, freshFor } = this.folder.state ?? {};
    // A clone is written anew for each tree, since tools such as make go by the times of its files.
    return setup ? (!setup.length && this.folder.name !== 'clone') || freshFor === tree : false;
  }

  setupRecord(): SetupRecord {
    const { freshFor, copied = [], effect } = this.folder.prepared;
    return { tree: freshFor, copied, effect };
  }

  install(
    setup: SetupCommand[],
    command: string | undefined,
    signal: AbortSignal,
    { scratch = false } = {},
  ): Promise<InstallResult> {
    const { folder } = this;
    return this.exclusively(signal, async () => {
      const tree = await takeSnapshot(folder);
      if (command === undefined) return { ...(await setUpAgain(folder, setup, tree)), changedTree: false };
      const wasSetUp = isDeepStrictEqual(folder.prepared.setup, setup);
      // Until the command has ended, a crash must lead to set-up running again.
      folder.update({ setup: null, freshFor: undefined });
      const markAsMade = await beforeInstall(folder);
      const result = await runInstall(folder, command);
      if (result.exitCode === 0 && !scratch) await markAsMade();
      const before = await takeSnapshot(folder);
      const done = result.exitCode === 0 && !scratch ? [...setup, { command, byWorker: true }] : setup;
      folder.update({ setup: wasSetUp ? done : null, effect: { before, after: folder.indexed ?? before } });
      return { ...result, changedTree: before !== tree };
    });
  }

  snapshot(): Promise<string> {
    return this.exclusively(undefined, async () => {
      await this.requireDiskSpace();
      return takeSnapshot(this.folder, {
        filter: (tree) => this.newFiles.withoutLeftovers(this.folder.files.store, tree),
      });
    });
  }

  sift(sieve: Sieve): Promise<Sifted> {
    return this.exclusively(undefined, async () => {
      await this.requireDiskSpace();
      const { newFiles, idleSinceMs } = this;
      const { files } = this.folder;
      let found: Omit<Sifted, 'tree'> = { leftovers: [], ignored: [] };
      const filter = async (whole: string): Promise<string> => {
        found = await newFiles.sift(files, whole, sieve, idleSinceMs);
        return newFiles.withoutLeftovers(files.store, whole);
      };
      const tree = await takeSnapshot(this.folder, { filter, edited: sieve.edited });
      return { tree, ...found };
    });
  }

  async allowStash(): Promise<void> {
    await this.exclusively(undefined, () => takeSnapshot(this.folder, { mark: 'staged' }));
  }

  /** Aborts the running call, and refuses all later ones. */
  async close(): Promise<void> {
    this.closing.abort(new Error("The session's checkouts have been removed."));
    await this.mutex.waitForUnlock();
    await this.folder.caches.settled();
    await this.folder.stopServices();
  }

  /** Before it is removed in a long wait. No call may be running. */
  setAside(): Promise<void> {
    this.folder.signal = new AbortController().signal;
    return setAside(this.folder);
  }

  private exclusively<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const { folder } = this;
    return this.mutex.runExclusive(() => {
      folder.signal = signal ? AbortSignal.any([signal, this.closing.signal]) : this.closing.signal;
      folder.signal.throwIfAborted();
      this.requirePresent();
      const whilePresent = () => this.withServicesPaused(work).finally(() => this.requirePresent());
      return withShortagesAsOutages(folder.path, whilePresent).finally(() => {
        this.idleSinceMs = Date.now();
      });
    });
  }

  private async requireDiskSpace(): Promise<void> {
    const excess = await this.context.meter.recentExcess();
    if (excess) throw new ToolError(`${diskExcessText(excess)} Delete what is not needed, such as build output.`);
  }
}
