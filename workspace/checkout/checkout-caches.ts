// A checkout's own copies of the kept build caches. Each is made exact while it is out of every command's reach, and
// then moved into place, so a clean checkout costs only what the last command changed.

import { lutimesSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Mutex } from 'async-mutex';
import type { RawPath } from '../../protocol/repository/git.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import type { SandboxPaths } from '../../sandbox/sandbox.ts';
import { CacheCopy, type Listed } from '../caches/copy.ts';
import { driftOf } from '../caches/drift.ts';
import type { Kept, KeptCaches } from '../caches/kept.ts';
import { type Cache, cachesInHome, fitting, isInHome } from '../caches/kinds.ts';
import { recordAfter } from '../caches/tsc.ts';
import { onDisk, toText } from '../git/paths.ts';
import { isAccessibleFolder, makeEmpty, moveFolderOrFile, remove, statOf, statsBelow } from '../git/system/disk.ts';
import { listTree } from '../git/trees.ts';
import { type CheckoutFiles, gitIn, withSafeCheckout } from './checkout-files.ts';

type KeptCache = Kept['caches'][number];
/** What `tsc` has emitted comes after set-up, which must neither build on it nor remove it from under its record. */
export type Stage = 'before set-up' | 'after set-up';

/** `tsc --build` compares the contents only of files that are newer than its record. */
const TSC_RECORD_TIME_MS = 1000;

export class CheckoutCaches {
  private readonly copies = new Map<KeptCache, CacheCopy>();
  /** Those that are in the checkout. */
  private readonly placed = new Set<KeptCache>();
  private readonly copying = new Mutex();
  private readonly filled = new Set<Stage>();

  constructor(
    private readonly kept: KeptCaches,
    private readonly folder: string,
    private readonly paths: SandboxPaths,
  ) {}

  /** Makes the copies ahead of their use. It does not touch the checkout, so a command may be running. */
  async copyAhead(signal: AbortSignal): Promise<void> {
    for (const cache of (await this.kept.current())?.caches ?? []) {
      await this.copying.runExclusive(async () => {
        if (!this.copies.has(cache)) await this.update(cache, cache.listing, signal);
      });
    }
  }

  /** Waits until nothing is being copied. */
  settled(): Promise<void> {
    return this.copying.waitForUnlock();
  }

  /** Takes the copies out of the checkout, before that is cleaned. */
  takeOut(): void {
    for (const cache of this.placed) {
      const copy = this.copies.get(cache);
      if (copy && this.statAt(cache)?.isDirectory()) moveFolderOrFile(this.placeOf(cache), copy.top);
    }
    this.placed.clear();
    this.filled.clear();
  }

  /** Puts exact copies into a checkout that holds `tree`, unless it has been given some since they were taken out. */
  async fill(files: CheckoutFiles, tree: string, stage: Stage, signal: AbortSignal): Promise<void> {
    const kept = this.filled.has(stage) ? null : await this.kept.current();
    if (!kept) return;
    const due = kept.caches.filter(({ build }) => stage === (build ? 'after set-up' : 'before set-up'));
    if (!due.length && stage === 'after set-up') return;
    const sources = new Map((await listTree(files.store, tree)).map(({ path, id }) => [path, id]));
    const drift = driftOf(new Map(kept.sources), sources);
    await this.copying.runExclusive(async () => {
      await this.dropAllBut(kept);
      const fitOf = fitting(kept, drift);
      // What set-up or a role has built in the checkout is its own. It must not be made to look newer than the files.
      const own = due.filter((cache) => !isInHome(cache) && partsOf(cache).some((part) => this.statAt(part)));
      const hasOwnBuild = own.some((cache) => cache.kind !== 'typescript');
      let goesByTimes = false;
      for (const cache of due) {
        const fit = fitOf(cache);
        if (!fit || own.includes(cache) || (fit.goesByTimes && hasOwnBuild)) continue;
        if (!partsOf(cache).every((part) => this.makeParents(part))) continue;
        const listing = cache.listing.filter(({ path }) => fit.has(path));
        const copy = await this.update(cache, listing, signal);
        if (fit.goesByTimes && !goesByTimes) await setTimes(files, sources, kept);
        goesByTimes ||= fit.goesByTimes;
        await remove(this.placeOf(cache));
        renameSync(copy.top, this.placeOf(cache));
        this.placed.add(cache);
        if (!cache.build) continue;
        const record = { ...cache, path: cache.build.recordPath };
        this.makeParents(record);
        writeFileSync(this.placeOf(record), recordAfter(cache.build, drift), { flag: 'wx' });
        lutimesSync(this.placeOf(record), TSC_RECORD_TIME_MS / 1000, TSC_RECORD_TIME_MS / 1000);
      }
    });
    this.filled.add(stage);
  }

  /** Runs `record`, which notes what set-up has made, with the caches out of its sight. */
  async apartFromSetup(record: () => Promise<void>): Promise<void> {
    const hidden = cachesInHome(this.paths.home);
    for (const cache of [...this.placed].filter((one) => !isInHome(one))) {
      if (cache.kind === 'typescript' || (await this.copies.get(cache)?.isUntouchedAt(this.placeOf(cache))))
        hidden.push(...(this.statAt(cache) ? [cache] : []));
      else this.placed.delete(cache);
    }
    if (!hidden.length) return record();
    const aside = join(this.folder, 'aside');
    mkdirSync(this.folder, { recursive: true });
    await makeEmpty(aside);
    for (const [number, cache] of hidden.entries()) moveFolderOrFile(this.placeOf(cache), join(aside, `${number}`));
    await record();
    for (const [number, cache] of hidden.entries()) renameSync(join(aside, `${number}`), this.placeOf(cache));
  }

  private async update(cache: KeptCache, listing: Listed[], signal: AbortSignal): Promise<CacheCopy> {
    const name = `${basename(join(cache.source, '..'))}-${basename(cache.source)}`;
    const copy = this.copies.get(cache) ?? new CacheCopy(cache.source, join(this.folder, name));
    this.copies.set(cache, copy);
    await copy.update(listing, (file) => timeOf(cache, file), signal);
    return copy;
  }

  private async dropAllBut({ caches }: Kept): Promise<void> {
    for (const [cache, { top }] of this.copies) {
      if (caches.includes(cache)) continue;
      this.copies.delete(cache);
      await remove(top);
    }
  }

  /** False if something other than a folder is in the way. */
  private makeParents(cache: Cache): boolean {
    return foldersAbove(cache.path).every((parent) => {
      const folder = onDisk(this.baseOf(cache), parent);
      if (!statOf(folder)) mkdirSync(folder);
      return isAccessibleFolder(folder);
    });
  }

  private baseOf(cache: Cache): string {
    return isInHome(cache) ? this.paths.home : this.paths.root;
  }

  private placeOf(cache: Cache): string {
    return join(this.baseOf(cache), toText(cache.path));
  }

  private statAt(cache: Cache) {
    return statsBelow(this.baseOf(cache))(cache.path);
  }
}

/** `tsc`'s record may lie outside its output. */
function partsOf(cache: Cache): Cache[] {
  return cache.build ? [cache, { ...cache, path: cache.build.recordPath }] : [cache];
}

function timeOf({ kind }: Cache, { mtimeMs }: Listed): number | undefined {
  // Go touches each old entry that it uses, which would then have to be copied again.
  if (kind === 'go') return undefined;
  return kind === 'typescript' || kind === 'emitted' ? TSC_RECORD_TIME_MS : mtimeMs;
}

/** Makes each file newer than the caches if its content differs from what they were built from, and else older. */
async function setTimes(files: CheckoutFiles, sources: Map<RawPath, string>, kept: Kept): Promise<void> {
  const stat = statsBelow(files.root);
  const built = new Map(kept.sources);
  let hasSet = false;
  for (const [path, id] of sources) {
    const isChanged = built.get(path) !== id;
    const mtimeMs = stat(path)?.mtimeMs;
    if (mtimeMs === undefined || (isChanged ? mtimeMs > kept.keptAtMs : mtimeMs <= kept.sourcesAtMs)) continue;
    const seconds = (isChanged ? Date.now() + 1 : Math.floor(kept.sourcesAtMs) - 1) / 1000;
    lutimesSync(onDisk(files.root, path), seconds, seconds);
    hasSet = true;
  }
  if (hasSet) await withSafeCheckout(files, () => gitIn(files, ['update-index', '-q', '--refresh']));
}
