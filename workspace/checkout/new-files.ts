// Remembers which command made each new file of the worker's, and keeps a check's leftovers out of its snapshots.
// They stay on disk until the checkout is next prepared, which removes them, so none of this needs to be stored.

import { readdirSync } from 'node:fs';
import type { RawPath } from '../../protocol/repository/git.ts';
import type { GitStore } from '../git/git-store.ts';
import { onDisk, toRaw, toText } from '../git/paths.ts';
import { createYielder, isStorable, statsBelow } from '../git/system/disk.ts';
import { differences, editTree, removals } from '../git/trees.ts';
import type { MadeFile, Sieve, Sifted } from '../workspace.ts';
import { type CheckoutFiles, listUntracked } from './checkout-files.ts';

/** Ignored folders can be huge, and a step must stay quick. */
const MAX_IGNORED_ENTRIES = 20_000;

export class NewFiles {
  private readonly madeBy = new Map<RawPath, string>();
  private readonly leftovers = new Set<RawPath>();

  /** `sifted` is the checkout's last tree, with its leftovers. */
  constructor(
    private readonly startTree: string,
    private sifted: string,
  ) {}

  withoutLeftovers(store: GitStore, tree: string): Promise<string> {
    return editTree(store, tree, removals([...this.leftovers]));
  }

  /** It must run inside `withSafeCheckout`. `tree` is what the checkout holds after a call that began at `sinceMs`. */
  async sift(files: CheckoutFiles, tree: string, sieve: Sieve, sinceMs: number): Promise<Omit<Sifted, 'tree'>> {
    const { madeBy, leftovers } = this;
    const { command, entersIgnored } = sieve;
    const stat = statsBelow(files.root);
    const changes = await differences(files.store, this.sifted, tree);
    const sinceStart = changes.some(({ before }) => !before)
      ? await differences(files.store, this.startTree, tree)
      : [];
    const isNew = new Set(sinceStart.flatMap(({ path, before }) => (before ? [] : path)));
    const wereLeftOut = new Set(leftovers);
    const ignored: MadeFile[] = [];
    const made: RawPath[] = [];
    for (const { path, before, after } of changes) {
      const wasLeftover = leftovers.delete(path);
      // Only a new rule of .gitignore takes a file that is still there out of the tree.
      if (!after && !wasLeftover && isStorable(stat(path))) ignored.push(this.describe(path));
      if (!after || command === undefined) madeBy.delete(path);
      else if (wasLeftover || (!before && isNew.has(path))) {
        madeBy.set(path, command);
        made.push(path);
      }
    }
    for (const path of madeBy.keys()) {
      if (!sieve.keeps(toText(path))) continue;
      madeBy.delete(path);
      leftovers.delete(path);
    }
    const doubtful = (sieve.judgesAll ? [...madeBy.keys()] : made).filter((path) => madeBy.has(path));
    const found = doubtful.length ? await sieve.leftoversAmong(doubtful.map((path) => this.describe(path))) : [];
    for (const path of found) leftovers.add(toRaw(path));
    this.sifted = tree;

    const written = entersIgnored ? await findIgnored(files, entersIgnored, sinceMs) : [];
    return {
      leftovers: found.filter((path) => !wereLeftOut.has(toRaw(path))),
      ignored: [...ignored, ...written.map((path) => ({ path, command }))],
    };
  }

  private describe(path: RawPath): MadeFile {
    return { path: toText(path), command: this.madeBy.get(path) };
  }
}

/** The files written since then that are not in the index. Straight after a snapshot, those are the ignored ones. */
async function findIgnored(files: CheckoutFiles, enters: (folder: string) => boolean, sinceMs: number) {
  const stat = statsBelow(files.root);
  const yieldSometimes = createYielder();
  const paths = await listUntracked(files, '--directory');
  const isDependency = new Set(files.dependencies.map(toRaw));
  const found: string[] = [];
  // The loop also visits what it adds, so the shallowest files come first.
  for (const path of paths) {
    await yieldSometimes();
    const stats = isDependency.has(path) ? null : stat(path);
    if (stats?.isFile() && stats.ctimeMs >= sinceMs) found.push(toText(path));
    if (!stats?.isDirectory() || paths.length > MAX_IGNORED_ENTRIES || !enters(toText(path))) continue;
    for (const name of readdirSync(onDisk(files.root, path), 'latin1')) paths.push(`${path}/${name}`);
  }
  return found;
}
