// The files of a tree, by the paths that people and models give.
import { posix } from 'node:path';
import { parseJsonFile } from '../../protocol/api/json.ts';
import { type RepoConfig, repoConfigSchema } from '../../protocol/api/request.ts';
import { CannotBegin } from '../../service/errors.ts';
import { MEGABYTE } from './disk.ts';
import type { GitStore } from './git-store.ts';
import { toText } from './paths.ts';
import { LINK, listTree, readBlob, readBlobs, type TreeFile } from './trees.ts';

const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_RULES_BYTES = MEGABYTE;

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

async function contentsOf(store: GitStore, files: (TreeFile | undefined)[]): Promise<(Buffer | null)[]> {
  const blobs = (
    await readBlobs(
      store,
      files.flatMap((file) => file?.id ?? []),
    )
  ).values();
  return files.map((file) => (file && blobs.next().value) ?? null);
}

/** Like `findFiles`, but follows a link that stays in the tree: `CLAUDE.md` is often a link to `AGENTS.md`. */
async function findThroughLinks(store: GitStore, tree: string, paths: string[]): Promise<(TreeFile | undefined)[]> {
  const follow = async (link: TreeFile) => {
    const target = (await readBlob(store, link.id)).toString();
    if (posix.isAbsolute(target)) return undefined;
    const [file] = await findFiles(store, tree, [posix.join(posix.dirname(toText(link.path)), target)]);
    return file?.mode === LINK ? undefined : file;
  };
  return Promise.all((await findFiles(store, tree, paths)).map((file) => (file?.mode === LINK ? follow(file) : file)));
}

export async function readInstructions(
  store: GitStore,
  tree: string,
  folders: string[],
): Promise<{ path: string; text: string }[]> {
  const paths = [...new Set(folders)].flatMap((folder) => INSTRUCTION_FILES.map((name) => posix.join(folder, name)));
  const contents = await contentsOf(store, await findThroughLinks(store, tree, paths));
  const found = paths.map((path, index) => {
    const text = new TextDecoder().decode(contents[index]?.subarray(0, MAX_RULES_BYTES));
    return { path, text: text.replaceAll('\r\n', '\n').trimEnd() };
  });
  // A folder's second file is often a copy of its first, which a role need not pay for twice.
  return found.filter(({ text }, index) => text && !(index % 2 && found[index - 1]?.text === text));
}

/** Throws `CannotBegin`. */
export async function readRepoConfig(store: GitStore, tree: string): Promise<RepoConfig> {
  const [file] = await findThroughLinks(store, tree, ['hubo.json']);
  if (!file) return {};
  if (file.bytes > MAX_RULES_BYTES)
    throw new CannotBegin({ kind: 'repo_config_too_large', maxMegabytes: MAX_RULES_BYTES / MEGABYTE });
  const content = await readBlob(store, file.id);
  try {
    return parseJsonFile('hubo.json', content, repoConfigSchema);
  } catch (error) {
    throw new CannotBegin({ kind: 'repo_config_invalid', complaint: (error as Error).message });
  }
}
