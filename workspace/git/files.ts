// The files of a tree, by the paths that people and models give.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { GitStore } from './git-store.ts';
import { toText } from './paths.ts';
import { MEGABYTE } from './system/disk.ts';
import { LINK, listTree, readBlob, readBlobs, type TreeFile } from './trees.ts';

/** The path as a tree names it, '.' for the root, or null if it leads outside. */
export function treePath(path: string): string | null {
  const normal = posix.normalize(path).replace(/(?<=.)\/$/, '');
  return /^(\/|\.\.(\/|$))|\0/.test(normal) ? null : normal;
}

/** The files at or below these paths, which may also be absolute ones in the user's working tree. */
export async function filesAt(
  store: GitStore,
  workTree: string | null,
  tree: string,
  paths: string[],
): Promise<string[]> {
  const relative = paths.map((path) => (workTree && posix.isAbsolute(path) ? posix.relative(workTree, path) : path));
  const files = await listTree(
    store,
    tree,
    relative.flatMap((path) => treePath(path) ?? []),
  );
  return [...new Set(files.map(({ path }) => toText(path)))];
}

export async function readFiles(store: GitStore, tree: string, paths: string[]): Promise<(Buffer | null)[]> {
  return contentsOf(store, await findFiles(store, tree, paths));
}

/** Gives `use` a temporary folder with these files. Null unless each is a regular file of the tree, and not a large one. */
export async function withCopies<T>(
  store: GitStore,
  tree: string,
  paths: string[],
  use: (folder: string) => Promise<T>,
): Promise<T | null> {
  const files = await findFiles(store, tree, paths);
  const isPlain = (file: TreeFile | undefined): file is TreeFile =>
    !!file && file.mode !== LINK && file.bytes <= MEGABYTE;
  if (!files.every(isPlain) || paths.some((path) => path.includes('..'))) return null;
  const contents = await contentsOf(store, files);
  return store.withTemporary((folder) => {
    for (const [at, { path }] of files.entries()) {
      const file = join(folder, toText(path));
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, contents[at] ?? '');
    }
    return use(folder);
  });
}

async function findFiles(store: GitStore, tree: string, paths: string[]): Promise<(TreeFile | undefined)[]> {
  const normal = paths.map((path) => treePath(path));
  const found = await listTree(
    store,
    tree,
    normal.flatMap((path) => (path && path !== '.' ? path : [])),
  );
  const byPath = new Map(found.map((file) => [toText(file.path), file]));
  return normal.map((path) => byPath.get(path ?? ''));
}

export async function contentsOf(store: GitStore, files: (TreeFile | undefined)[]): Promise<(Buffer | null)[]> {
  const blobs = (
    await readBlobs(
      store,
      files.flatMap((file) => file?.id ?? []),
    )
  ).values();
  return files.map((file) => (file && blobs.next().value) ?? null);
}

/** Like `findFiles`, but follows a link that stays in the tree: `CLAUDE.md` is often a link to `AGENTS.md`. */
export async function findThroughLinks(
  store: GitStore,
  tree: string,
  paths: string[],
): Promise<(TreeFile | undefined)[]> {
  const follow = async (link: TreeFile) => {
    const target = (await readBlob(store, link.id)).toString();
    if (posix.isAbsolute(target)) return undefined;
    const [file] = await findFiles(store, tree, [posix.join(posix.dirname(toText(link.path)), target)]);
    return file?.mode === LINK ? undefined : file;
  };
  return Promise.all((await findFiles(store, tree, paths)).map((file) => (file?.mode === LINK ? follow(file) : file)));
}
