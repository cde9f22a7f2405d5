// Copies commits from a repository into a store, which from then on needs nothing of that repository.
import { linkSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { CannotBegin } from '../../service/errors.ts';
import type { GitStore } from './git-store.ts';
import { borrowing, HISTORY } from './pack-files.ts';
import { complaintOf, type Repository } from './repository.ts';

/** Enough for `git log` and `git blame`, without copying the whole past of a very old project. */
const MAX_COMMITS = 1000;

/** Where the last session on each repository keeps its copy. */
const lastCopies = new LRUCache<string, { tips: string; folder: string; files: string[] }>({ max: 100 });

/** Copies the latest commits that lead to each tip. It must be the first thing that goes into the store. */
export async function copyHistory(store: GitStore, repository: Repository, tips: string[]): Promise<void> {
  if (!tips.length) return;
  const listings = Promise.all(tips.map((tip) => commitsLeadingTo(repository, tip)));
  const { boundary } = boundaryAmong(repository, await listings.catch(unreadable(repository)));
  if (boundary.length) writeFileSync(store.shallowFile, `${boundary.join('\n')}\n`, { flush: true });

  const folder = join(store.objects, 'pack');
  const key = [...tips, ...boundary].join();
  const last = lastCopies.get(repository.commonDir);
  if (last?.tips !== key || !linkFiles(last.folder, folder, last.files)) await copyObjects(store, repository, tips);
  lastCopies.set(repository.commonDir, { tips: key, folder, files: readdirSync(folder) });
}

/**
 * Copies every object that is reachable from these. Git reads them under the store's settings, and writes only in the store.
 * What was never committed needs another `packName`, which keeps it from being shared.
 */
export function copyObjects(store: GitStore, repository: Repository, ids: string[], packName = HISTORY): Promise<void> {
  return packObjects(store, repository, ids, store, packName);
}

/** As `copyObjects`, into any folder of objects, and as far back as that list of shallow commits allows. */
export async function packObjects(
  store: GitStore,
  repository: Repository,
  revisions: string[],
  { objects, shallowFile }: Pick<GitStore, 'objects' | 'shallowFile'>,
  packName = HISTORY,
): Promise<void> {
  const args = ['pack-objects', '--quiet', '--revs', '--window=0', '--delta-base-offset', '--missing=allow-any'];
  const env = { ...borrowing(join(repository.commonDir, 'objects')), GIT_SHALLOW_FILE: shallowFile };
  const call = { input: `${revisions.join('\n')}\n`, env };
  await store.git([...args, join(objects, 'pack', packName)], call).catch(unreadable(repository));
}

export function commitsLeadingTo(repository: Repository, tip: string): Promise<Buffer> {
  return repository.git(['rev-list', '--parents', `--max-count=${MAX_COMMITS}`, tip, '--']);
}

/** The commits in these outputs of `rev-list --parents`, and those of them whose parents are not all there. */
export function boundaryAmong(
  repository: Repository,
  listings: Buffer[],
): { commits: Set<string>; boundary: string[] } {
  const lines = Buffer.concat(listings).toString().split('\n').filter(Boolean);
  const parents = new Map(lines.map((line) => line.split(' ')).map(([commit = '', ...rest]) => [commit, rest]));
  const isCut = (ids: string[]) => (ids.length ? ids.some((id) => !parents.has(id)) : repository.shallow);
  const boundary = [...parents].flatMap(([commit, ids]) => (isCut(ids) ? commit : []));
  return { commits: new Set(parents.keys()), boundary };
}

export function unreadable(repository: Repository): (error: unknown) => never {
  return (error) => {
    throw new CannotBegin({ kind: 'repository_unreadable', path: repository.root, complaint: complaintOf(error) });
  };
}

/** Git never changes a pack or an index in place, so two stores can share one. False if the other session is gone. */
export function linkFiles(from: string, to: string, names: string[]): boolean {
  try {
    for (const name of names) linkSync(join(from, name), join(to, name));
    return true;
  } catch {
    return false;
  }
}
