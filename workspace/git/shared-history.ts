// The committed history that ended sessions on one repository have in common, kept once.
//
// Each session's store has its own hard links to the shared packs. So it needs nothing outside its folder, and the file
// system counts who still uses a pack. Such a pack may hold commits that were never this session's, so no role may see a
// store that has one: only ended sessions share, and a follow-up copies just what its own history leads to.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Mutex } from 'async-mutex';
import type { Origin } from '../../protocol/repository/baseline.ts';
import type { GitStore } from './git-store.ts';
import {
  borrowing,
  bytesOf,
  HISTORY,
  indexOf,
  isHistory,
  linkAllPacks,
  linkPacks,
  looseIds,
  packsIn,
  removePacks,
} from './pack-files.ts';
import { cloneRefsFolder } from './refs.ts';
import { flushFolders, MEGABYTE, statOf } from './system/disk.ts';

/** A smaller addition stays with its session, so that the shared packs stay few. */
const LEAST_SHARED_GROWTH = 0.01;
/** A session starts with a quick copy, which may be far from tight. Up to this size, packing it anew takes seconds. */
const MAX_TIGHTENED_BYTES = 32 * MEGABYTE;
const PACK = ['pack-objects', '--quiet', '--non-empty', '--delta-base-offset', '--threads=1', '--compression=6'];

export class SharedHistory {
  private readonly mutex = new Mutex();

  /** `folder` has a folder of objects for each repository. */
  constructor(private readonly folder: string) {}

  /** Makes an ended session's store small. It loses no object, wherever a crash stops it, and may run again. */
  async compact(store: GitStore, origin: Origin): Promise<void> {
    await packLooseObjects(store);
    // Linked worktrees have one repository, which is the last of the hidden folders.
    const repository = origin.hidden.at(-1) ?? origin.location;
    if (!repository) return;
    const key = createHash('sha256').update(`${origin.format} ${repository}`).digest('hex').slice(0, 32);
    await this.mutex.runExclusive(() => share(store, origin.history, join(this.folder, key)));
  }

  /** Removes the packs that no session has a link to. */
  prune(): Promise<void> {
    return this.mutex.runExclusive(() => {
      for (const key of namesIn(this.folder)) {
        const packs = join(this.folder, key, 'pack');
        for (const name of namesIn(packs)) if (statOf(join(packs, name))?.nlink === 1) rmSync(join(packs, name));
        if (!namesIn(packs).length) rmSync(join(this.folder, key), { recursive: true, force: true });
      }
    });
  }
}

/** Whether its packs of history may hold more than its own history. */
export function sharesHistory(store: GitStore): boolean {
  return existsSync(markOf(store));
}

const markOf = (store: GitStore): string => join(store.gitDir, 'shares-history');
const namesIn = (folder: string): string[] => (statOf(folder)?.isDirectory() ? readdirSync(folder) : []);

async function packLooseObjects(store: GitStore): Promise<void> {
  const ids = looseIds(store.objects);
  if (!ids.length) return;
  await store.git([...PACK, join(store.objects, 'pack/pack')], { input: `${ids.join('\n')}\n` });
  await flushFolders([join(store.objects, 'pack')]);
  await store.git(['prune-packed', '--quiet']);
}

async function share(store: GitStore, history: string[], shared: string): Promise<void> {
  const { objects } = store;
  const ofRefs = join(cloneRefsFolder(store), 'objects');
  writeFileSync(markOf(store), '', { flush: true });
  await flushFolders([store.gitDir]);
  const refPacks = packsIn(ofRefs).filter(isHistory);
  linkAllPacks(ofRefs, objects, refPacks);
  if (!packsIn(objects).some(isHistory)) return;

  await store.withTemporary(async (held) => {
    // These links keep the packs, whatever happens to the shared folder meanwhile.
    const common = linkPacks(shared, held, packsIn(shared));
    const own = packsIn(objects).filter((name) => isHistory(name) && !common.includes(name));
    const rest = own.length ? await packRest(store, history, own, held) : [];
    linkAllPacks(held, objects, common);
    const kept = rest && bytesOf(objects, rest) < bytesOf(objects, own) ? rest : own;
    await flushFolders([join(objects, 'pack')]);
    removePacks(ofRefs, refPacks);
    removePacks(
      objects,
      [...own, ...(rest ?? [])].filter((name) => !kept.includes(name) && !common.includes(name)),
    );
    if (bytesOf(objects, kept) >= LEAST_SHARED_GROWTH * bytesOf(objects, common)) linkPacks(objects, shared, kept);
  });
}

/** Packs what the store's `own` packs have and those in `common` lack. Null if that would be only a slow copy. */
async function packRest(store: GitStore, history: string[], own: string[], common: string): Promise<string[] | null> {
  const isSmall = bytesOf(store.objects, own) <= MAX_TIGHTENED_BYTES;
  if (!isSmall && !packsIn(common).length) return null;
  // The paths in this listing tell git which objects are alike. The indexes say what must be kept.
  const lists = [await store.git(['rev-list', '--objects', '--missing=allow-any', ...history, '--'])];
  for (const name of own) {
    const index = await store.git(['show-index'], { input: readFileSync(indexOf(store.objects, name)) });
    lists.push(Buffer.from(index.toString().replace(/^\d+ (\w+).*/gm, '$1')));
  }
  const args = [...PACK, '--local', ...(isSmall ? ['--no-reuse-delta'] : []), join(store.objects, 'pack', HISTORY)];
  const made = await store.line(args, { input: Buffer.concat(lists), env: borrowing(common) });
  return made ? made.split('\n').map((digest) => `${HISTORY}-${digest}`) : [];
}
