// One seat's copy of the project: a tree, the dependencies, and what set-up made of them.

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Mutex } from 'async-mutex';
import type { Limits } from '../../protocol/api/config.ts';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import { diskExcessText } from '../../protocol/text/repository-blocks.ts';
import type { CommandResult, Sandbox, SandboxPaths } from '../../sandbox/sandbox.ts';
import { Blocked, ToolError } from '../../service/errors.ts';
import { makeEmpty, statOf, together, waitingOutShortages } from '../git/disk.ts';
import { flushStore, type GitStore } from '../git/git-store.ts';
import type { DiskMeter } from '../git/limits.ts';
import { type Checkout, type CheckoutName, type Preparation, type SetupCommand, SetupFailed } from '../workspace.ts';
import { checkOut, findInstalled, guarded, listExtras, removeUntracked, type Site } from './checkout-files.ts';
import { keepHome, restoreHome } from './checkout-home.ts';
import { type CheckoutState, forgetState, loadState, saveState } from './checkout-state.ts';
import { copyDependencies } from './dependencies.ts';
import { restoreInventory, takeInventory } from './inventory.ts';
import { record } from './recording.ts';
import { type NewFiles, RolesGit } from './roles-git.ts';
import { intrudes, outdates, withEffect, withoutEffect } from './setup-effect.ts';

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
}

export class SeatCheckout implements Checkout {
  readonly sandboxPaths: SandboxPaths;
  private readonly folder: string;
  private readonly inventory: string;
  private readonly rolesGit: RolesGit;
  private readonly turns = new Mutex();
  private readonly closing = new AbortController();
  private state: CheckoutState | null;
  /** Ends the programs of the call that has its turn. */
  private signal = this.closing.signal;
  /** The tree in the index, or null while that is in doubt. */
  private indexed: string | null = null;
  /** The last snapshot, which is safe on disk. */
  private flushed: string | null = null;

  constructor(
    private readonly seat: CheckoutName,
    private readonly context: CheckoutContext,
  ) {
    const { store, baseline } = context;
    this.folder = join(store.folder, 'checkouts', seat);
    this.inventory = join(this.folder, 'inventory.json');
    const made = (name: string) => {
      if (!statOf(join(this.folder, name))) mkdirSync(join(this.folder, name), { recursive: true });
      return join(this.folder, name);
    };
    const hidden = baseline.origin.hidden.filter((path) => statOf(path));
    this.sandboxPaths = {
      root: made('work'),
      temp: made('temp'),
      home: made('home'),
      readable: [store.objects],
      hidden,
    };
    this.rolesGit = new RolesGit(baseline);
    this.state = loadState(this.folder);
  }

  prepare({ tree, setup, keep, signal }: Preparation): Promise<void> {
    return this.inTurn(signal, async () => {
      const usable = await this.stateUsableFor(tree);
      if (usable && (await this.isSetUp(usable, setup, tree))) {
        if (await this.restore(tree, await withEffect(this.site.store, usable.effect, tree), keep)) return;
      }
      // Set-up for checks starts from nothing, so that no earlier tree or check has a part in what it makes.
      const startsOver = !usable || keep !== 'ignored';
      await (startsOver ? this.startOver(tree) : this.resetForSetup(tree));
      await this.runSetup(setup, tree);
      if (this.prepared.dependencies.length || setup.length) await this.requireRoom();
      if (startsOver && (this.seat !== 'author' || keep !== 'ignored')) {
        const made = await guarded(this.site, (unlisted) => listExtras(this.site, unlisted));
        await keepHome(this.sandboxPaths.home, this.signal);
        await takeInventory(this.inventory, this.sandboxPaths.root, made);
      }
    });
  }

  install(setup: SetupCommand[], command: string | undefined, signal: AbortSignal): Promise<CommandResult> {
    return this.inTurn(signal, async () => {
      if (command === undefined) {
        const tree = await this.takeSnapshot();
        await this.resetForSetup(tree);
        return this.runSetup(setup, tree).catch((error) =>
          error instanceof SetupFailed ? error.result : Promise.reject(error),
        );
      }
      const wasSetUp = isDeepStrictEqual(this.prepared.setup, setup);
      // Until the command has ended, a crash must lead to set-up running again.
      this.update({ setup: null });
      const result = await this.run(command);
      const before = await this.takeSnapshot();
      const done = result.exitCode === 0 ? [...setup, { command, byWorker: true }] : setup;
      this.update({ setup: wasSetUp ? done : null, effect: { before, after: this.indexed ?? before } });
      return result;
    });
  }

  snapshot(): Promise<string> {
    return this.inTurn(undefined, async () => {
      const excess = await this.context.meter.recentExcess();
      if (excess) throw new ToolError(`${diskExcessText(excess)} Delete what is not needed, such as build output.`);
      return this.takeSnapshot();
    });
  }

  async allowStash(): Promise<void> {
    await this.inTurn(undefined, () => this.takeSnapshot('staged'));
  }

  /** Ends the call at work, and refuses all later ones. */
  async close(): Promise<void> {
    this.closing.abort(new Error("The session's checkouts have been removed."));
    await this.turns.waitForUnlock();
  }

  private inTurn<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    return this.turns.runExclusive(() => {
      this.signal = signal ? AbortSignal.any([signal, this.closing.signal]) : this.closing.signal;
      this.signal.throwIfAborted();
      return waitingOutShortages(this.folder, work);
    });
  }

  private get site(): Site {
    const { folder, sandboxPaths, state } = this;
    const store = this.context.store.until(this.signal);
    return {
      store,
      folder,
      root: sandboxPaths.root,
      index: join(folder, 'index'),
      dependencies: state?.dependencies ?? [],
    };
  }

  private get prepared(): CheckoutState {
    if (!this.state) throw new Error(`The ${this.seat}'s checkout has not been prepared.`);
    return this.state;
  }

  private update(changes: Partial<CheckoutState>): void {
    this.state = { ...this.prepared, ...changes };
    saveState(this.folder, this.state);
  }

  private async stateUsableFor(tree: string): Promise<CheckoutState | null> {
    const { state, site } = this;
    return state && !(await intrudes(site.store, state.effect, tree, [...state.dependencies, ...state.displaced]))
      ? state
      : null;
  }

  private async isSetUp(state: CheckoutState, setup: SetupCommand[], tree: string): Promise<boolean> {
    if (!isDeepStrictEqual(state.setup, setup)) return false;
    return !setup.length || !(await outdates(this.site.store, state.effect, tree));
  }

  private async requireRoom(): Promise<void> {
    const excess = await this.context.meter.excess();
    if (!excess) return;
    this.update({ setup: null });
    throw new Blocked({ kind: 'disk_limit', ...excess });
  }

  /** Makes the files those of `held`, which is `tree` with set-up's effect. False if it has to start over instead. */
  private async restore(tree: string, held: string, keep: Preparation['keep']): Promise<boolean> {
    const { site, rolesGit } = this;
    const extra = await guarded(site, async (unlisted) => {
      this.indexed = null;
      // The worker's stash lives in its `.git`, so that is kept for as long as it works.
      const keepsGit = this.seat === 'author' && keep === 'ignored' && rolesGit.isSound(site);
      await together(checkOut(site, held), keepsGit || rolesGit.renew(site));
      this.indexed = held;
      const tidy = keep === 'nothing' ? listExtras(this.site, unlisted) : keep === 'ignored' && removeUntracked(site);
      return (await together(tidy, rolesGit.announce(site, tree, held)))[0];
    });
    if (!extra) return true;
    const [filesAreBack, homeIsBack] = await together(
      restoreInventory(this.inventory, site.root, extra, this.context.baseline.origin.workTree),
      restoreHome(this.sandboxPaths.home),
      makeEmpty(this.sandboxPaths.temp),
    );
    return filesAreBack && homeIsBack;
  }

  private async startOver(tree: string): Promise<void> {
    const { baseline } = this.context;
    const { root, temp, home } = this.sandboxPaths;
    this.state = null;
    this.indexed = null;
    forgetState(this.folder);
    const { site } = this;
    for (const file of [site.index, `${site.index}.lock`, this.inventory]) rmSync(file, { force: true });
    await together(makeEmpty(root), makeEmpty(temp), makeEmpty(home));

    const { dependencies, displaced } = await copyDependencies(baseline, site, checkOut(site, tree), this.signal);
    this.indexed = tree;
    await this.rolesGit.renew({ ...site, dependencies });
    await this.rolesGit.announce(site, tree, tree);
    this.state = { dependencies, displaced, setup: null, effect: { before: tree, after: tree } };
  }

  private async resetForSetup(tree: string): Promise<void> {
    rmSync(this.inventory, { force: true });
    this.update({ setup: null });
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
      else this.update({ effect: { before: tree, after: await guarded(this.site, () => this.record()) } });
      if (result.exitCode !== 0) throw new SetupFailed(command, result);
    }
    this.update({ setup });
    return result;
  }

  /** Runs an install command. What it installs is no part of a snapshot, even in a project that does not ignore it. */
  private async run(command: string): Promise<CommandResult> {
    const { sandbox, limits } = this.context;
    const { sandboxPaths, signal, site } = this;
    const result = await sandbox.run({ command, sandboxPaths, registries: true, timeoutMs: SETUP_TIMEOUT_MS, signal });
    const installed = await findInstalled(site, this.indexed ?? this.prepared.effect.after, limits);
    this.update({ dependencies: [...new Set([...site.dependencies, ...installed])] });
    return result;
  }

  private async record(): Promise<string> {
    const { indexed, context } = this;
    this.indexed = null;
    this.indexed = await record(this.site, { indexed, startTree: context.baseline.startTree, limits: context.limits });
    return this.indexed;
  }

  private takeSnapshot(newFiles?: NewFiles): Promise<string> {
    const { site } = this;
    const { effect } = this.prepared;
    return guarded(site, async () => {
      const startedAt = Date.now();
      const held = await this.record();
      const tree = await withoutEffect(site.store, effect, held);
      await together(
        this.rolesGit.announce(site, tree, held, newFiles),
        tree !== this.flushed && flushStore(site.store.folder, startedAt),
      );
      this.flushed = tree;
      return tree;
    });
  }
}
