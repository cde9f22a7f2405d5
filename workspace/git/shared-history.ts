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
/** A session that would use less of a shared pack's objects does not keep that pack alive. */
const LEAST_USED_PART = 0.1;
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
    const all = linkPacks(shared, held, packsIn(shared));
    const present = packsIn(objects).filter(isHistory);
    const own = present.filter((name) => !all.includes(name));
    const lacking = new Set<string>();
    for (const name of own) for (const id of await idsIn(store, objects, name)) lacking.add(id);
    const common: string[] = [];
    for (const name of all.toSorted((one, other) => bytesOf(held, [other]) - bytesOf(held, [one]))) {
      const ids = lacking.size ? await idsIn(store, held, name) : [];
      const used = ids.filter((id) => lacking.has(id));
      if (!present.includes(name) && used.length <= LEAST_USED_PART * ids.length) continue;
      common.push(name);
      for (const id of used) lacking.delete(id);
    }
    const isSmall = bytesOf(objects, own) <= MAX_TIGHTENED_BYTES;
    const rest = isSmall || common.length ? await pack(store, history, lacking, isSmall) : own;
    linkAllPacks(held, objects, common);
    const kept = bytesOf(objects, rest) < bytesOf(objects, own) ? rest : own;
    await flushFolders([join(objects, 'pack')]);
    removePacks(ofRefs, refPacks);
    removePacks(
      objects,
      [...own, ...rest].filter((name) => !kept.includes(name) && !common.includes(name)),
    );
    if (bytesOf(objects, kept) >= LEAST_SHARED_GROWTH * bytesOf(objects, common)) linkPacks(objects, shared, kept);
  });
}

async function idsIn(store: GitStore, objects: string, name: string): Promise<string[]> {
  const index = await store.git(['show-index'], { input: readFileSync(indexOf(objects, name)) });
  return index.toString().match(/\b[0-9a-f]{40,64}\b/g) ?? [];
}

/** Gives the names of the new packs. */
async function pack(store: GitStore, history: string[], ids: Set<string>, tightly: boolean): Promise<string[]> {
  if (!ids.size) return [];
  // The paths in this listing tell git which objects are alike.
  const listing = await store.git(['rev-list', '--objects', '--missing=allow-any', ...history, '--']);
  const withPaths = listing
    .toString()
    .split('\n')
    .filter((line) => ids.has(line.split(' ', 1)[0] ?? ''));
  const args = [...PACK, ...(tightly ? ['--no-reuse-delta'] : []), join(store.objects, 'pack', HISTORY)];
  const made = await store.line(args, { input: `${[...withPaths, ...ids].join('\n')}\n` });
  return made.split('\n').map((digest) => `${HISTORY}-${digest}`);
}
