// The build caches of a session's baseline run, which its checkouts start from. Until that run has ended, and after a
// restart, they are those of the last session on the repository.

import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RawPath } from '../../protocol/repository/git.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { MEGABYTE, remove } from '../git/system/disk.ts';
import { CacheCopy, type Listed, list } from './copy.ts';
import { type Cache, keptOf, type Layout } from './kinds.ts';
import type { SharedCaches } from './shared.ts';

/** A session has a copy in each checkout besides this one. */
const SHARE_OF_SESSION_DISK = 0.1;
const MANIFEST = 'manifest.json';

/** What the caches were built from. */
export interface Built extends Layout {
  /** The blob of each file. */
  sources: [RawPath, string][];
  /** No source file was newer. */
  sourcesAtMs: number;
}

interface Manifest extends Built {
  caches: Cache[];
  bytes: number;
  /** No file of a cache is newer. */
  keptAtMs: number;
}

export interface Kept extends Manifest {
  folder: string;
  caches: (Cache & { source: string; listing: Listed[] })[];
}

export class KeptCaches {
  private kept: Promise<Kept | null> | undefined;

  constructor(
    private readonly folder: string,
    private readonly shared: SharedCaches,
    /** The user's working tree, if it has a toolchain with caches. */
    private readonly repository: string | null,
    private readonly sessionDiskMegabytes: number,
  ) {}

  current(): Promise<Kept | null> {
    this.kept ??= this.takeShared();
    return this.kept;
  }

  dropEmitted(): void {
    this.kept = this.current().then((kept) => kept && withoutEmitted(kept));
  }

  /** Each cache's `top` is where it lies now. */
  async keep(found: (Cache & { top: string })[], built: Built, share: boolean, signal: AbortSignal): Promise<void> {
    const listings = await Promise.all(found.map(async (cache) => keptPart(cache, await list(cache.top))));
    if (!listings.length) return;
    if (bytesIn(listings.flat()) > this.sessionDiskMegabytes * SHARE_OF_SESSION_DISK * MEGABYTE) {
      // Caches grow from session to session. The next one starts afresh.
      if (share && this.repository) await this.shared.put(this.repository, null);
      return;
    }
    const folder = join(this.folder, randomUUID());
    mkdirSync(folder, { recursive: true });
    for (const [number, { kind, top }] of found.entries()) {
      const copy = new CacheCopy(top, join(folder, `${number}`));
      await copy.update(listings[number] ?? [], ({ mtimeMs }) => mtimeMs, signal);
      // As `go clean -testcache` does. Go would reuse a result although a program that the test runs has changed.
      if (kind === 'go') writeFileSync(join(copy.top, 'testexpire.txt'), `${Date.now() + 1}000000\n`);
    }
    const caches = found.map(({ top: _, ...cache }) => cache);
    const kept = await withListings(folder, { ...built, caches, bytes: 0, keptAtMs: Date.now() });
    const manifest: Manifest = { ...built, caches, bytes: kept.bytes, keptAtMs: kept.keptAtMs };
    writeFileSync(join(folder, MANIFEST), JSON.stringify(manifest), { flush: true });
    this.kept = Promise.resolve(kept);
    if (share && this.repository) await this.shared.put(this.repository, kept);
  }

  private async takeShared(): Promise<Kept | null> {
    const folder = join(this.folder, randomUUID());
    try {
      if (this.repository && (await this.shared.take(this.repository, folder))) {
        const manifest: Manifest = JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8'));
        const kept = await withListings(folder, manifest);
        // A power cut may have emptied files, and with a clock that was set back an edit would look old.
        if (kept.bytes === manifest.bytes && kept.keptAtMs < Date.now()) return withoutEmitted(kept);
      }
    } catch {
      // Without them, the first build is only slower.
    }
    await remove(folder);
    return null;
  }
}

/** What `tsc` emitted is safe only for the commands that built it. Others could run it without building. */
function withoutEmitted(kept: Kept): Kept {
  return { ...kept, caches: kept.caches.filter(({ build }) => !build) };
}

async function withListings(folder: string, manifest: Manifest): Promise<Kept> {
  const caches = await Promise.all(
    manifest.caches.map(async (cache, number) => {
      const source = join(folder, `${number}`);
      return { ...cache, source, listing: await list(source) };
    }),
  );
  return { ...manifest, folder, caches, bytes: bytesIn(caches.flatMap(({ listing }) => listing)) };
}

function keptPart(cache: Cache, listing: Listed[]): Listed[] {
  const wanted = listing.map(({ path }) => path).filter(keptOf(cache));
  const paths = new Set(['', ...wanted, ...wanted.flatMap(foldersAbove)]);
  // The referee's own record of expired results is replaced, and a link in its place must not be followed.
  return listing.filter(({ path }) => paths.has(path) && !(cache.kind === 'go' && path.startsWith('testexpire.txt')));
}

function bytesIn(listing: Listed[]): number {
  return listing.reduce((sum, { bytes }) => sum + bytes, 0);
}
