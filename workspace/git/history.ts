// Copies commits from a repository into a store, which from then on needs nothing of that repository.
import { linkSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { CannotBegin } from '../../service/errors.ts';
import type { GitStore } from './git-store.ts';
import { complaintOf, type Repository } from './repository.ts';

/** Enough for `git log` and `git blame`, without copying the whole past of a very old project. */
const MAX_COMMITS = 1000;

/** Where the last session on each repository keeps its copy. */
const lastCopies = new LRUCache<string, { tips: string; folder: string; files: string[] }>({ max: 100 });

/** Copies the latest commits that lead to each tip. It must be the first thing that goes into the store. */
export async function copyHistory(store: GitStore, repository: Repository, tips: string[]): Promise<void> {
  if (!tips.length) return;
  const boundary = await boundaryOf(repository, tips);
  if (boundary.length) writeFileSync(store.shallowFile, `${boundary.join('\n')}\n`, { flush: true });

  const folder = join(store.objects, 'pack');
  const key = [...tips, ...boundary].join();
  const last = lastCopies.get(repository.commonDir);
  if (last?.tips !== key || !linkFiles(last.folder, folder, last.files)) await copyObjects(store, repository, tips);
  lastCopies.set(repository.commonDir, { tips: key, folder, files: readdirSync(folder) });
}

/** Copies every object that is reachable from these. Git reads them under the store's settings, and writes only in the store. */
export async function copyObjects(store: GitStore, repository: Repository, ids: string[]): Promise<void> {
  const args = ['pack-objects', '--quiet', '--revs', '--window=0', '--delta-base-offset', '--missing=allow-any'];
  const source = `"${join(repository.commonDir, 'objects').replace(/["\\]/g, '\\$&')}"`;
  const call = { input: `${ids.join('\n')}\n`, env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: source } };
  await store.git([...args, join(store.objects, 'pack/pack')], call).catch(unreadable(repository));
}

/** The commits whose parents are not copied. */
async function boundaryOf(repository: Repository, tips: string[]): Promise<string[]> {
  const list = (tip: string) => repository.git(['rev-list', '--parents', `--max-count=${MAX_COMMITS}`, tip, '--']);
  const lines = Buffer.concat(await Promise.all(tips.map(list)).catch(unreadable(repository)))
    .toString()
    .trim()
    .split('\n');
  const parents = new Map(lines.map((line) => line.split(' ')).map(([commit = '', ...rest]) => [commit, rest]));
  const isCut = (ids: string[]) => (ids.length ? ids.some((id) => !parents.has(id)) : repository.shallow);
  return [...parents].flatMap(([commit, ids]) => (isCut(ids) ? commit : []));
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
