// Moves files between a checkout and the store. Git's directory and index for that are out of every command's reach,
// and git is let into the checkout only once nothing there can stall or mislead it.
import { chmodSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits } from '../../protocol/api/config.ts';
import type { RawPath } from '../../protocol/repository/git.ts';
import {
  hasRealParents,
  isStorable,
  makeEmpty,
  moveFolderOrFile,
  removeBelow,
  statOf,
  UNLOCK_FOLDERS,
} from '../git/disk.ts';
import type { GitStore } from '../git/git-store.ts';
import { launch } from '../git/launcher.ts';
import { escapeGlob, onDisk, splitRecords, toRaw, toText, within } from '../git/paths.ts';
import { listTree } from '../git/trees.ts';

export interface Site {
  store: GitStore;
  /** The checkout's private folder, which holds its root. */
  folder: string;
  root: string;
  index: string;
  /** Installed paths, as text: never part of a snapshot, and never looked into. */
  dependencies: string[];
}

export const IGNORE_FILE = /(^|\/)\.gitignore$/;

/** Runs `work` with the checkout safe for git. It is given what git does not list: special files and nested `.git`. */
export async function guarded<T>(site: Site, work: (unlisted: RawPath[]) => Promise<T>): Promise<T> {
  const { root, folder } = site;
  if (!statOf(root)?.isDirectory()) await makeEmpty(root);
  chmodSync(root, 0o755);
  // Only one call at a time works on a checkout, so a lock is a dead process's.
  rmSync(`${site.index}.lock`, { force: true });

  const special = '! -type f ! -type d ! -type l -print0';
  const lockedRules = '-name .gitignore -type f ! -perm -400 -exec chmod u+r {} ;';
  const unlisted = await findInCheckout(site, `-name .git -print0 -prune -o ${special} -o ${lockedRules}`);
  // Git would wait for ever to read its rules from a pipe.
  await removeBelow(
    root,
    unlisted.filter((path) => /(^|\/)\.git(ignore|attributes)$/i.test(path)),
  );

  // Git would read a nested repository's own files, and record a bare link in place of its contents.
  const aside = join(folder, 'aside');
  const nested = unlisted.filter((path) => path.endsWith('/.git'));
  if (!nested.length) return work(unlisted);
  await makeEmpty(aside);
  for (const [number, path] of nested.entries()) moveFolderOrFile(onDisk(root, path), `${aside}/${number}`);
  try {
    return await work(unlisted);
  } finally {
    for (const [number, path] of nested.entries())
      if (hasRealParents(root, path)) renameSync(`${aside}/${number}`, onDisk(root, path));
  }
}

/** What an install command has added that is no source: package folders, virtualenvs and huge files. */
export async function findInstalled(site: Site, treeBefore: string, limits: Limits): Promise<string[]> {
  const huge = `-size +${limits.untrackedFileMegabytes * 1024}k`;
  const expression = `-name node_modules -print0 -prune -o -type f ( -name pyvenv.cfg -o ${huge} ) -print0`;
  const found = await guarded(site, () => findInCheckout(site, expression));
  const paths = found.map((path) => toText(path.replace(/\/pyvenv\.cfg$/, '')));
  const tracked = (await listTree(site.store, treeBefore, paths)).map(({ path }) => toText(path));
  return paths.filter((path) => !tracked.some(within([path])));
}

/** What an expression of `find` prints outside `.git` and the dependencies. It unlocks each folder on its way. */
async function findInCheckout({ root, dependencies, store }: Site, expression: string): Promise<RawPath[]> {
  const skipped = dependencies.flatMap((path) => ['-o', '-path', `./${escapeGlob(path)}`]).slice(1);
  const argv = [
    ['find', '.', '-path', './.git', '-prune', '-o'],
    skipped.length ? ['-type', 'd', '(', ...skipped, ')', '-prune', '-o'] : [],
    ['(', ...UNLOCK_FOLDERS, '-false', ')', '-o', ...expression.split(' ')],
  ].flat();
  const paths = splitRecords(await launch(argv, { cwd: root, signal: store.signal })).map((path) =>
    path.slice('./'.length),
  );
  // What lies deeper than a path can name is out of git's reach too.
  return paths.filter((path) => statOf(onDisk(root, path)));
}

export function gitIn({ store, index, root }: Site, args: string[]): Promise<Buffer> {
  return store.git(args, { index, workTree: root });
}

/** What is not in the index, less the dependencies. */
export async function listUntracked(site: Site, flag: '--exclude-standard' | '--directory'): Promise<RawPath[]> {
  const excludes = site.dependencies.map((path) => `--exclude=/${escapeGlob(path)}`);
  return splitRecords(await gitIn(site, ['ls-files', '-z', '--others', flag, ...excludes])).map((path) =>
    path.replace(/\/$/, ''),
  );
}

/** All that is not in the index, with a folder standing for its contents. `unlisted` is from `guarded`. */
export async function listExtras(site: Site, unlisted: RawPath[]): Promise<RawPath[]> {
  const isStillThere = (path: RawPath) => {
    const stats = statOf(onDisk(site.root, path));
    return path.endsWith('/.git') || !(isStorable(stats) || stats?.isDirectory());
  };
  return [
    ...(await listUntracked(site, '--directory')),
    ...unlisted.filter(isStillThere),
    ...site.dependencies.map(toRaw),
  ];
}

/** Writes the tree's files where they differ, and removes those that only the index has. */
export async function checkOut(site: Site, tree: string): Promise<void> {
  const onAllCores = ['-c', 'checkout.workers=0', '-c', 'checkout.thresholdForParallelism=2000'];
  await gitIn(site, [...onAllCores, 'read-tree', '--reset', '-u', tree]);
}

/** Removes what is neither in the index nor ignored. */
export async function removeUntracked(site: Site): Promise<void> {
  const paths = await listUntracked(site, '--exclude-standard');
  await removeBelow(site.root, paths);
  if (paths.some((path) => IGNORE_FILE.test(path))) await removeUntracked(site);
}
