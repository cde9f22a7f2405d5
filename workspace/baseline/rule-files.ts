// The files that a session's rules may come from: a tree that the change being judged cannot have modified, and the
// user's own files that git does not track.
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { extname, join, posix } from 'node:path';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { contentsOf, findThroughLinks } from '../git/files.ts';
import type { GitStore } from '../git/git-store.ts';
import { splitRecords, toText, within } from '../git/paths.ts';
import { orNull, usersGit } from '../git/repository.ts';
import { MEGABYTE, statOf } from '../git/system/disk.ts';
import type { TreeFile } from '../git/trees.ts';
import type { StartContext } from './start-types.ts';

export const MAX_RULES_BYTES = MEGABYTE;

/** The folders in which hosts keep rules, and which are often untracked as a whole. */
const HOST_FOLDER = /(^|\/)\.(claude|github|cursor)(\/?$|\/(rules|instructions)(\/|$))/i;

export interface RuleFiles {
  /** The tree's files, and then the untracked ones that lie where rules are kept. */
  paths: string[];
  /** The root of the user's working tree, which an absolute path in a rule may begin with. */
  workTree: string | null;
  /** Null for a file that is not there. `fromDisk` says which of those that the tree lacks may be read instead. */
  read(paths: string[], fromDisk?: (path: string) => boolean): Promise<(Buffer | 'too_large' | null)[]>;
}

interface Tree {
  store: GitStore;
  tree: string;
  files: TreeFile[];
}

interface Disk extends Pick<StartContext, 'home' | 'mayUse'> {
  workTree: string | null;
  /** From `listUntracked`. */
  untracked: string[];
  startFolder?: string;
  /** The files that are under review. */
  judged: Set<string>;
}

/** Ignored files too. A folder with no tracked file is one path that ends in a slash, so dependencies cost nothing. */
export async function listUntracked(workTree: string | null, signal: AbortSignal): Promise<string[]> {
  if (!workTree || !statOf(workTree)) return [];
  const output = await usersGit(['ls-files', '-z', '--others', '--directory'], { cwd: workTree, signal }).catch(orNull);
  return output ? splitRecords(output).map(toText) : [];
}

export function ruleFilesOf({ store, tree, files }: Tree, disk?: Disk): RuleFiles {
  const treePaths = files.map(({ path }) => toText(path));
  const inTree = new Set(treePaths);
  const isUntracked = within(disk?.untracked.map((path) => path.replace(/\/$/, '')) ?? []);
  const isOwn = (path: string): boolean => !inTree.has(path) && isUntracked(path) && !disk?.judged.has(path);
  return {
    workTree: disk?.workTree ?? null,
    paths: [...treePaths, ...(disk ? untrackedFiles(disk, treePaths).filter(isOwn) : [])],
    async read(paths, fromDisk = () => true) {
      const tracked = paths.filter((path) => inTree.has(path));
      const found = await findThroughLinks(store, tree, tracked);
      // The size of a blob that a partial clone lacks is NaN, so such a file is neither read nor too large.
      const contents = await contentsOf(
        store,
        found.map((file) => (file && file.bytes <= MAX_RULES_BYTES ? file : undefined)),
      );
      const byPath = new Map(
        tracked.map((path, at) => [
          path,
          (found[at]?.bytes ?? 0) > MAX_RULES_BYTES ? ('too_large' as const) : contents[at],
        ]),
      );
      const readOne = async (path: string) =>
        disk && isOwn(path) && fromDisk(path) ? readUntracked(disk, path) : (byPath.get(path) ?? null);
      return Promise.all(paths.map(readOne));
    },
  };
}

/** Looks into an untracked folder only if it may hold rules: a host's, one of the tree's, or one that the user is in. */
function untrackedFiles({ workTree, untracked, startFolder }: Disk, treePaths: string[]): string[] {
  const folders = new Set(foldersAbove(`${startFolder ?? ''}/`));
  if (untracked.some((path) => path.endsWith('/'))) {
    for (const folder of new Set(treePaths.map(posix.dirname))) {
      for (const above of foldersAbove(`${folder}/`)) folders.add(above);
    }
  }
  const expand = (path: string): string[] => {
    if (!path.endsWith('/')) return [path];
    if (!workTree || !(HOST_FOLDER.test(path) || folders.has(path.slice(0, -1)))) return [];
    return entriesIn(join(workTree, path)).flatMap((name) => expand(path + name));
  };
  return untracked.flatMap(expand);
}

function entriesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
  } catch {
    return [];
  }
}

/** People link their private rules from elsewhere, so a link is followed, but only to the same kind of file. */
async function readUntracked(
  { home, mayUse, workTree, judged }: Disk,
  path: string,
): Promise<Buffer | 'too_large' | null> {
  if (!workTree) return null;
  try {
    const real = realpathSync(join(workTree, path));
    const isAllowed = real.startsWith(`${workTree}/`)
      ? !judged.has(posix.relative(workTree, real))
      : await mayUse(real);
    const stats = statOf(real);
    if (!isAllowed || real.startsWith(`${home}/`) || !stats?.isFile()) return null;
    if (![extname(path), '.md'].includes(extname(real))) return null;
    return stats.size > MAX_RULES_BYTES ? 'too_large' : readFileSync(real);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'ENAMETOOLONG'].includes((error as NodeJS.ErrnoException).code ?? ''))
      return null;
    throw error;
  }
}
