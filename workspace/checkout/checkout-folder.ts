// A checkout's folder on disk, and what is known of its contents. Set-up, restoring and snapshots all work on it.

import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Mutex } from 'async-mutex';
import type { Limits } from '../../protocol/api/config.ts';
import type { Baseline, Toolchain } from '../../protocol/repository/baseline.ts';
import type { RawPath } from '../../protocol/repository/git.ts';
import type { Sandbox, SandboxPaths } from '../../sandbox/sandbox.ts';
import type { KeptCaches } from '../caches/kept.ts';
import { HAS_FIXED_PATHS } from '../caches/kinds.ts';
import type { GitStore } from '../git/git-store.ts';
import { statOf } from '../git/system/disk.ts';
import type { DiskMeter } from '../git/system/limits.ts';
import type { CheckoutName } from '../workspace.ts';
import { CheckoutCaches, type Stage } from './checkout-caches.ts';
import type { CheckoutFiles } from './checkout-files.ts';
import { CheckoutGit } from './checkout-git.ts';
import type { CheckoutRefs } from './checkout-refs.ts';
import { type CheckoutState, loadState, saveState } from './checkout-state.ts';
import { record } from './recording.ts';

export interface CheckoutContext {
  store: GitStore;
  baseline: Baseline;
  sandbox: Sandbox;
  limits: Limits;
  meter: DiskMeter;
  refs: CheckoutRefs;
  keptCaches: KeptCaches;
  /** Held while the author's files are written. The other checkouts wait, since a role is waiting for that one. */
  authorFirst: Mutex;
}

export class CheckoutFolder {
  readonly path: string;
  readonly sandboxPaths: SandboxPaths;
  readonly inventory: string;
  readonly git: CheckoutGit;
  readonly caches: CheckoutCaches;
  state: CheckoutState | null;
  /** The tree in the index, or null while that is unknown. */
  indexed: string | null = null;
  /** The last snapshot, which is safe on disk. */
  flushed: string | null = null;
  /** An empty folder that no command sees and nothing makes again, so it is gone only if someone deleted the checkout. */
  private readonly witness: string;

  constructor(
    readonly name: CheckoutName,
    readonly context: CheckoutContext,
    /** Aborts the programs of the call that is running. */
    public signal: AbortSignal,
  ) {
    const { store, baseline, refs } = context;
    this.path = join(store.folder, 'checkouts', name);
    this.inventory = join(this.path, 'inventory.json');
    const made = (part: string) => {
      if (!statOf(join(this.path, part))) mkdirSync(join(this.path, part), { recursive: true });
      return join(this.path, part);
    };
    this.witness = made('present');
    this.sandboxPaths = {
      root: made('work'),
      temp: made('temp'),
      home: made('home'),
      readable: [
        store.objects,
        refs.objects,
        ...(baseline.origin.python?.environments.flatMap(({ readable }) => readable) ?? []),
      ],
      hidden: baseline.origin.hidden.filter((path) => statOf(path)),
      hasFixedPaths: HAS_FIXED_PATHS && this.uses('go', 'cargo', 'maven'),
      owner: { sessionId: basename(store.folder), checkout: name },
    };
    this.git = new CheckoutGit(baseline, refs, name === 'clone');
    this.caches = new CheckoutCaches(context.keptCaches, join(this.path, 'caches'), this.sandboxPaths);
    this.state = loadState(this.path);
  }

  get files(): CheckoutFiles {
    return {
      store: this.context.store.withSignal(this.signal),
      folder: this.path,
      root: this.sandboxPaths.root,
      index: join(this.path, 'index'),
      dependencies: this.state?.dependencies ?? [],
    };
  }

  get prepared(): CheckoutState {
    if (!this.state) throw new Error(`The ${this.name}'s checkout has not been prepared.`);
    return this.state;
  }

  update(changes: Partial<CheckoutState>): void {
    this.state = { ...this.prepared, ...changes };
    saveState(this.path, this.state);
  }

  isLost(): boolean {
    return !statOf(this.witness);
  }

  uses(...toolchains: Toolchain[]): boolean {
    return toolchains.some((name) => this.context.baseline.origin.toolchains?.includes(name));
  }

  async fillCaches(stages: Stage[] = ['before set-up', 'after set-up']): Promise<void> {
    for (const stage of stages) if (this.indexed) await this.caches.fill(this.files, this.indexed, stage, this.signal);
  }

  stopServices(): Promise<void> {
    return this.context.sandbox.stopServices(this.sandboxPaths);
  }

  /** Gives the tree of all that is here, set-up's effect included. It must run inside `withSafeCheckout`. */
  async record(only?: RawPath): Promise<string> {
    const { indexed, context } = this;
    this.indexed = null;
    this.indexed = await record(this.files, {
      indexed,
      startTree: context.baseline.startTree,
      limits: context.limits,
      only,
    });
    return this.indexed;
  }
}
