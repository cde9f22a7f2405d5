// Makes a tree of the user's files, byte for byte, and reads as few of them as it safely can.
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { RawPath } from '../../protocol/repository/git.ts';
import type { GitStore } from '../git/git-store.ts';
import { linkFiles } from '../git/history.ts';
import { joinRecords, parseRecord, splitRecords } from '../git/paths.ts';
import { orNull } from '../git/repository.ts';
import { statOf, waitForAll } from '../git/system/disk.ts';
import { addFiles, copyIndex, differences, editIndex, type Index, removals, writeTree } from '../git/trees.ts';
import type { ImportContext } from './committed-tree.ts';

const INDEX = 'working-tree.index';
/** Reading fewer files than this is quicker than finding out which need it. */
const MANY_FILES = 1000;

/** The store of the last session on each working tree. */
const lastStores = new LRUCache<string, string>({ max: 100 });

/** Hashes the files, given with their sizes, but stores none: most are in the history that is being copied meanwhile. */
export async function hashWorkingTree(importContext: ImportContext, files: Map<RawPath, number>): Promise<void> {
  const { store, repository } = importContext;
  const index = indexOf(importContext);
  // Git reads no file that an index already describes.
  const last = lastStores.get(repository.root);
  if (last && linkFiles(last, store.gitDir, [INDEX])) {
    const known = splitRecords(await store.git(['ls-files', '-z'], index));
    await editIndex(store, index, removals(known.filter((path) => !files.has(path))));
  } else if (files.size >= MANY_FILES) {
    // A split index cannot be read outside its repository.
    if ((await adoptUsersIndex(importContext, files).catch(orNull)) === null) rmSync(index.index, { force: true });
  }
  await addFiles(store, [...files.keys()], index, ['--info-only']);
  lastStores.set(repository.root, store.gitDir);
}

/** Starts from a copy of the user's index, without every entry whose blob may not be the file's exact bytes. */
async function adoptUsersIndex(importContext: ImportContext, files: Map<RawPath, number>): Promise<void> {
  const { store, repository } = importContext;
  const index = indexOf(importContext);
  const theirs = resolve(
    repository.root,
    (await repository.git(['rev-parse', '--git-path', 'index'])).toString().slice(0, -1),
  );
  // A sparse index lists whole folders as trees, which would turn into files once the store has those trees.
  if (!statOf(theirs) || (await repository.git(['ls-files', '-z', '--sparse'])).includes('/\0')) return;
  copyIndex(theirs, index.index);
  const entries = splitRecords(await store.git(['ls-files', '-z', '-v', '--stage'], index)).map(parseRecord);
  const [sizes, attributes] = await waitForAll(
    repository.git(['cat-file', '--buffer', '--batch-check=%(objectsize)'], {
      input: entries.map(({ fields }) => `${fields[2]}\n`).join(''),
    }),
    repository.git(['check-attr', '-z', '--stdin', 'filter'], { input: joinRecords(entries.map(({ path }) => path)) }),
  );
  const [blobBytes, answers] = [sizes.toString().split('\n'), splitRecords(attributes)];
  // Converted line ends always change a file's size. A filter need not. Any tag but H tells git to ignore edits to the file.
  const doubtful = entries.filter(
    ({ path, fields: [tag] }, at) =>
      tag !== 'H' || blobBytes[at] !== String(files.get(path)) || !answers[3 * at + 2]?.startsWith('uns'),
  );
  await editIndex(store, index, removals(doubtful.map(({ path }) => path)));
}

/** The tree of the hashed files. Those that differ from the last commit's are not in the store yet. */
export function hashedTree(importContext: ImportContext): Promise<string> {
  return writeTree(importContext.store, indexOf(importContext));
}

function indexOf({ store, repository }: ImportContext): Index {
  return { index: join(store.gitDir, INDEX), workTree: repository.root };
}

/** Stores the hashed files that `committed` does not have. A file may have changed since it was hashed, so it returns the tree again. */
export async function storeWorkingTree(
  importContext: ImportContext,
  hashed: string,
  committed: string,
): Promise<string> {
  const { store } = importContext;
  const call = indexOf(importContext);
  const paths = (await differences(store, committed, hashed)).flatMap(({ path, after }) => (after ? path : []));
  if (!paths.length) return hashed;
  await editIndex(store, call, removals(paths));
  await addFiles(store, paths, call);
  return hashedTree(importContext);
}

/** The index only speeds up the next session, and grows with the repository. */
export function forgetHashes(store: GitStore): void {
  rmSync(join(store.gitDir, INDEX), { force: true });
}
