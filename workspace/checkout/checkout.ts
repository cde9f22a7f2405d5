// One checkout of the project (the author's, challenger's or referee's): a tree, its dependencies, and set-up's output.

import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Mutex } from 'async-mutex';
import type { Limits } from '../../protocol/api/config.ts';
import type { Baseline, Toolchain } from '../../protocol/repository/baseline.ts';
import { diskExcessText } from '../../protocol/text/repository/blocks.ts';
import { type CommandResult, FIXED_PATHS, type Sandbox, type SandboxPaths } from '../../sandbox/sandbox.ts';
import { Blocked, ToolError } from '../../service/errors.ts';
import type { KeptCaches } from '../caches/kept.ts';
import { HAS_FIXED_PATHS } from '../caches/kinds.ts';
import { flushStore, type GitStore } from '../git/git-store.ts';
import { makeEmpty, statOf, waitForAll, withShortagesAsOutages } from '../git/system/disk.ts';
import type { DiskMeter } from '../git/system/limits.ts';
import {
  type Checkout,
  type CheckoutName,
  type InstallResult,
  type Preparation,
  type SetupCommand,
  SetupFailed,
  type Sieve,
  type Sifted,
} from '../workspace.ts';
import { findBuiltCaches } from './built-caches.ts';
import { CheckoutCaches } from './checkout-caches.ts';
import {
  type CheckoutFiles,
  checkOut,
  findInstalled,
  listExtras,
  removeUntracked,
  withSafeCheckout,
} from './checkout-files.ts';
import { CheckoutGit, type NewFileMark } from './checkout-git.ts';
import { recordHome, restoreHome } from './checkout-home.ts';
import type { CheckoutRefs } from './checkout-refs.ts';
import { type CheckoutState, forgetState, loadState, saveState } from './checkout-state.ts';
import { copyDependencies } from './dependencies.ts';
import { restoreInventory, takeInventory } from './inventory.ts';
import { NewFiles } from './new-files.ts';
import { placePythonEnvironments } from './python-environments.ts';
import { record } from './recording.ts';
import { needsSetupAgain, touchesDependencies, withEffect, withoutEffect } from './setup-effect.ts';

const SETUP_TIMEOUT_MS = 30 * 60_000;
const NO_SETUP: CommandResult = {
  exitCode: 0,
  ending: 'exit 0',
  timedOut: false,
  output: 'This session has no set-up commands.',
};

export interface CheckoutContext {
  store: GitStore;
  baseline: Baseline;
  sandbox: Sandbox;
  limits: Limits;
  meter: DiskMeter;
  refs: CheckoutRefs;
  keptCaches: KeptCaches;
}

export class SessionCheckout implements Checkout {
  readonly sandboxPaths: SandboxPaths;
  private readonly folder: string;
  private readonly inventory: string;
  /** An empty folder that no command sees and nothing makes again, so it is gone only if someone deleted the checkout. */
  private readonly witness: string;
  private readonly checkoutGit: CheckoutGit;
  private readonly caches: CheckoutCaches;
  private readonly mutex = new Mutex();
  private readonly closing = new AbortController();
  private state: CheckoutState | null;
  /** Aborts the programs of the call that is running. */
  private signal = this.closing.signal;
  /** The tree in the index, or null while that is unknown. */
  private indexed: string | null = null;
  /** The last snapshot, which is safe on disk. */
  private flushed: string | null = null;
  private newFiles: NewFiles;
  /** When the last call ended. Whatever has changed since then, a role changed. */
  private idleSinceMs = Date.now();
  /** The tree of the last `prepare`, whose services may still be running. */
  private served: string | null = null;
  /** The only tree that it has held since it was last clean. */
  private onlyTree: string | null = null;

  constructor(
    private readonly checkoutName: CheckoutName,
    private readonly context: CheckoutContext,
  ) {
    const { store, baseline, refs } = context;
    this.folder = join(store.folder, 'checkouts', checkoutName);
    this.inventory = join(this.folder, 'inventory.json');
    const made = (name: string) => {
      if (!statOf(join(this.folder, name))) mkdirSync(join(this.folder, name), { recursive: true });
      return join(this.folder, name);
    };
    this.witness = made('present');
    const hidden = baseline.origin.hidden.filter((path) => statOf(path));
    this.sandboxPaths = {
      root: made('work'),
      temp: made('temp'),
      home: made('home'),
      readable: [
        store.objects,
        refs.objects,
        ...(baseline.origin.python?.environments.flatMap(({ readable }) => readable) ?? []),
      ],
      hidden,
      hasFixedPaths: HAS_FIXED_PATHS && this.uses('go', 'cargo'),
      owner: { sessionId: basename(store.folder), checkout: checkoutName },
    };
    this.checkoutGit = new CheckoutGit(baseline, refs);
    this.caches = new CheckoutCaches(context.keptCaches, join(this.folder, 'caches'), this.sandboxPaths);
    this.state = loadState(this.folder);
    this.newFiles = new NewFiles(baseline.startTree, baseline.startTree);
  }

  prepare({ tree, setup, keep, freshSetup, signal }: Preparation): Promise<void> {
    return this.exclusively(signal, async () => {
      this.newFiles = new NewFiles(this.context.baseline.startTree, tree);
      if (keep === 'nothing' || (tree !== this.served && keep === 'built')) await this.stopServices();
      this.served = tree;
      const onlyTree = keep === 'nothing' || this.onlyTree === tree ? tree : null;
      this.onlyTree = null;
      if (keep === 'nothing') this.caches.takeOut();
      const usable = freshSetup && !this.hasSetupOf(tree) ? null : await this.stateUsableFor(tree);
      const isRestored =
        usable &&
        (await this.isSetUp(usable, setup, tree)) &&
        (await this.restore(tree, await withEffect(this.files.store, usable.effect, tree), keep));
      // Set-up for checks starts from nothing, so that no earlier tree or check affects its result.
      if (!isRestored) await this.setUp(tree, setup, keep, !usable || keep !== 'ignored');
      else if (keep === 'nothing') await this.fillCaches();
      this.onlyTree = onlyTree;
    });
  }

  isLost(): boolean {
    return !statOf(this.witness);
  }

  requirePresent(): void {
    if (this.isLost()) throw new Error(`${this.folder} was deleted while it was in use.`);
  }

  warmUp(): Promise<void> {
    return this.exclusively(undefined, () => this.fillCaches());
  }

  /** Keeps nothing if a role's files or install commands may have had a part in what is here. */
  keepCaches(share: boolean): Promise<void> {
    return this.exclusively(undefined, async () => {
      const { baseline, keptCaches } = this.context;
      const { onlyTree, indexed, state } = this;
      const isBaseline = onlyTree === baseline.tree || onlyTree === baseline.startTree;
      if (!onlyTree || !indexed || !isBaseline || !this.hasSetupOf(onlyTree)) return;
      if (state?.setup?.some(({ byWorker }) => byWorker) || !this.uses('go', 'cargo', 'typescript')) return;
      await this.stopServices();
      const { caches, built } = await findBuiltCaches(this.files, this.sandboxPaths, indexed);
      await keptCaches.keep(caches, built, share && !baseline.origin.isInherited, this.signal);
    });
  }

  copyCachesAhead(): Promise<void> {
    return this.caches.copyAhead(this.closing.signal);
  }

  hasSetupOf(tree: string): boolean {
    const { setup, freshFor } = this.state ?? {};
    return setup ? !setup.length || freshFor === tree : false;
  }

  install(
    setup: SetupCommand[],
    command: string | undefined,
    signal: AbortSignal,
    { scratch = false } = {},
  ): Promise<InstallResult> {
    return this.exclusively(signal, async () => {
      const tree = await this.takeSnapshot();
      if (command === undefined) {
        await this.resetForSetup(tree);
        const result = await this.runSetup(setup, tree).catch((error) =>
          error instanceof SetupFailed ? error.result : Promise.reject(error),
        );
        return { ...result, changedTree: false };
      }
      const wasSetUp = isDeepStrictEqual(this.prepared.setup, setup);
      // Until the command has ended, a crash must lead to set-up running again.
      this.update({ setup: null, freshFor: undefined });
      const result = await this.run(command);
      const before = await this.takeSnapshot();
      const done = result.exitCode === 0 && !scratch ? [...setup, { command, byWorker: true }] : setup;
      this.update({ setup: wasSetUp ? done : null, effect: { before, after: this.indexed ?? before } });
      return { ...result, changedTree: before !== tree };
    });
  }

  snapshot(): Promise<string> {
    return this.exclusively(undefined, async () => {
      await this.requireDiskSpace();
      return this.takeSnapshot((tree) => this.newFiles.withoutLeftovers(this.files.store, tree));
    });
  }

  sift(sieve: Sieve): Promise<Sifted> {
    return this.exclusively(undefined, async () => {
      await this.requireDiskSpace();
      const { files, newFiles, idleSinceMs } = this;
      let found: Omit<Sifted, 'tree'> = { leftovers: [], ignored: [] };
      const tree = await this.takeSnapshot(async (whole) => {
        found = await newFiles.sift(files, whole, sieve, idleSinceMs);
        return newFiles.withoutLeftovers(files.store, whole);
      });
      return { tree, ...found };
    });
  }

  async allowStash(): Promise<void> {
    await this.exclusively(undefined, () => this.takeSnapshot(undefined, 'staged'));
  }

  /** Aborts the running call, and refuses all later ones. */
  async close(): Promise<void> {
    this.closing.abort(new Error("The session's checkouts have been removed."));
    await this.mutex.waitForUnlock();
    await this.caches.settled();
    await this.stopServices();
  }

  private uses(...toolchains: Toolchain[]): boolean {
    return toolchains.some((name) => this.context.baseline.origin.toolchains?.includes(name));
  }

  private async fillCaches(): Promise<void> {
    if (this.indexed) await this.caches.fill(this.files, this.indexed, this.signal);
  }

  private stopServices(): Promise<void> {
    return this.context.sandbox.stopServices(this.sandboxPaths);
  }

  private exclusively<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    return this.mutex.runExclusive(() => {
      this.signal = signal ? AbortSignal.any([signal, this.closing.signal]) : this.closing.signal;
      this.signal.throwIfAborted();
      this.requirePresent();
      const whilePresent = () => work().finally(() => this.requirePresent());
      return withShortagesAsOutages(this.folder, whilePresent).finally(() => {
        this.idleSinceMs = Date.now();
      });
    });
  }

  private get files(): CheckoutFiles {
    const { folder, sandboxPaths, state } = this;
    const store = this.context.store.withSignal(this.signal);
    return {
      store,
      folder,
      root: sandboxPaths.root,
      index: join(folder, 'index'),
      dependencies: state?.dependencies ?? [],
    };
  }

  private get prepared(): CheckoutState {
    if (!this.state) throw new Error(`The ${this.checkoutName}'s checkout has not been prepared.`);
    return this.state;
  }

  private update(changes: Partial<CheckoutState>): void {
    this.state = { ...this.prepared, ...changes };
    saveState(this.folder, this.state);
  }

  private async stateUsableFor(tree: string): Promise<CheckoutState | null> {
    const { state, files } = this;
    return state &&
      !(await touchesDependencies(files.store, state.effect, tree, [...state.dependencies, ...state.displaced]))
      ? state
      : null;
  }

  private async isSetUp(state: CheckoutState, setup: SetupCommand[], tree: string): Promise<boolean> {
    if (!isDeepStrictEqual(state.setup, setup)) return false;
    return !setup.length || !(await needsSetupAgain(this.files.store, state.effect, tree));
  }

  private async requireDiskSpace(): Promise<void> {
    const excess = await this.context.meter.recentExcess();
    if (excess) throw new ToolError(`${diskExcessText(excess)} Delete what is not needed, such as build output.`);
  }

  private async checkDiskLimit(): Promise<void> {
    const excess = await this.context.meter.excess();
    if (!excess) return;
    this.update({ setup: null });
    throw new Blocked({ kind: 'disk_limit', ...excess });
  }

  /** Makes the files those of `held`, which is `tree` with set-up's effect. False if it has to start over instead. */
  private async restore(tree: string, held: string, keep: Preparation['keep']): Promise<boolean> {
    const { files, checkoutGit } = this;
    const extra = await withSafeCheckout(files, async (unlisted) => {
      this.indexed = null;
      // The worker's stash lives in its `.git`, so that is kept for as long as it works.
      const keepsGit = this.checkoutName === 'author' && keep === 'ignored' && checkoutGit.isIntact(files);
      await waitForAll(checkOut(files, held), keepsGit || checkoutGit.renew(files));
      this.indexed = held;
      const tidy = keep === 'nothing' ? listExtras(this.files, unlisted) : keep === 'ignored' && removeUntracked(files);
      return (await waitForAll(tidy, checkoutGit.showNewFiles(files, tree, held)))[0];
    });
    if (!extra) return true;
    const [filesAreBack, homeIsBack] = await waitForAll(
      restoreInventory(this.inventory, files.root, extra, this.context.baseline.origin.workTree),
      restoreHome(this.sandboxPaths.home),
      makeEmpty(this.sandboxPaths.temp),
    );
    return filesAreBack && homeIsBack;
  }

  private async setUp(
    tree: string,
    setup: SetupCommand[],
    keep: Preparation['keep'],
    startsOver: boolean,
  ): Promise<void> {
    await (startsOver ? this.startOver(tree, setup) : this.resetForSetup(tree));
    await this.runSetup(setup, tree);
    if (this.prepared.dependencies.length || setup.length) await this.checkDiskLimit();
    if (!startsOver) return;
    if (this.checkoutName !== 'author' || keep !== 'ignored') await this.recordSetup(setup);
    this.update({ freshFor: tree });
  }

  /** Notes all that is here besides the tree, so that whatever a command does can be undone. */
  private async recordSetup(setup: SetupCommand[]): Promise<void> {
    const { owner, ...sandboxPaths } = this.sandboxPaths;
    const { signal } = this;
    // The first command links the user's downloaded packages into the home. Unless recorded, that recurs for each check.
    if (!setup.length && this.uses('go', 'cargo', 'maven'))
      await this.context.sandbox.run({
        command: 'true',
        sandboxPaths,
        registries: false,
        timeoutMs: SETUP_TIMEOUT_MS,
        signal,
      });
    await this.caches.apartFromSetup(async () => {
      const made = await withSafeCheckout(this.files, (unlisted) => listExtras(this.files, unlisted));
      await recordHome(sandboxPaths.home, signal);
      await takeInventory(this.inventory, sandboxPaths.root, made);
    });
  }

  private async startOver(tree: string, setup: SetupCommand[]): Promise<void> {
    const { baseline, refs } = this.context;
    const { root, temp, home, hasFixedPaths } = this.sandboxPaths;
    const seenAt = hasFixedPaths ? FIXED_PATHS.root : root;
    await this.stopServices();
    this.caches.takeOut();
    this.state = null;
    this.indexed = null;
    forgetState(this.folder);
    const { files } = this;
    for (const file of [files.index, `${files.index}.lock`, this.inventory]) rmSync(file, { force: true });
    await waitForAll(makeEmpty(root), makeEmpty(temp), makeEmpty(home));

    const [{ dependencies, displaced }] = await waitForAll(
      copyDependencies(baseline, files, seenAt, checkOut(files, tree), this.signal),
      refs.load(files.store),
    );
    const paths = { ...this.sandboxPaths, seenAt };
    dependencies.push(...(await placePythonEnvironments(baseline.origin, paths, setup, this.signal)));
    this.indexed = tree;
    await this.checkoutGit.renew({ ...files, dependencies });
    await this.checkoutGit.showNewFiles(files, tree, tree);
    this.state = { dependencies, displaced, setup: null, effect: { before: tree, after: tree } };
    await this.fillCaches();
  }

  private async resetForSetup(tree: string): Promise<void> {
    rmSync(this.inventory, { force: true });
    this.update({ setup: null, freshFor: undefined });
    await this.restore(tree, tree, 'ignored');
    this.update({ effect: { before: tree, after: tree } });
  }

  /** The checkout must hold `tree`. Gives the last command's result. */
  private async runSetup(setup: SetupCommand[], tree: string): Promise<CommandResult> {
    let result = NO_SETUP;
    if (setup.length) this.update({ setup: null });
    for (const { command, byWorker } of setup) {
      result = await this.run(command);
      // What the worker's command changed the first time is in the tree, and a check must see just that.
      if (byWorker) await this.restore(tree, this.prepared.effect.after, 'ignored');
      else this.update({ effect: { before: tree, after: await withSafeCheckout(this.files, () => this.record()) } });
      if (result.exitCode !== 0) throw new SetupFailed(command, result);
    }
    this.update({ setup });
    return result;
  }

  /** Runs an install command. What it installs is not part of a snapshot, even in a project that does not ignore it. */
  private async run(command: string): Promise<CommandResult> {
    const { sandbox, limits } = this.context;
    const { sandboxPaths, signal, files } = this;
    const result = await sandbox.run({ command, sandboxPaths, registries: true, timeoutMs: SETUP_TIMEOUT_MS, signal });
    const installed = await findInstalled(files, this.indexed ?? this.prepared.effect.after, limits);
    this.update({ dependencies: [...new Set([...files.dependencies, ...installed])] });
    return result;
  }

  private async record(): Promise<string> {
    const { indexed, context } = this;
    this.indexed = null;
    this.indexed = await record(this.files, { indexed, startTree: context.baseline.startTree, limits: context.limits });
    return this.indexed;
  }

  private takeSnapshot(filter = async (tree: string) => tree, mark?: NewFileMark): Promise<string> {
    const { files } = this;
    const { effect } = this.prepared;
    return withSafeCheckout(files, async () => {
      const startedAt = Date.now();
      const held = await this.record();
      const tree = await filter(await withoutEffect(files.store, effect, held));
      await waitForAll(
        this.checkoutGit.showNewFiles(files, tree, held, mark),
        tree !== this.flushed && flushStore(files.store.folder, startedAt),
      );
      this.flushed = tree;
      return tree;
    });
  }
}
