// Moves files between a checkout and the store. No command can reach the git directory and index used for that,
// and git runs in the checkout only after anything that could hang or mislead it has been removed.
import { chmodSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits } from '../../protocol/api/config.ts';
import type { RawPath } from '../../protocol/repository/git.ts';
import type { GitStore } from '../git/git-store.ts';
import { escapeGlob, onDisk, splitRecords, toRaw, toText, within } from '../git/paths.ts';
import {
  hasRealParents,
  isStorable,
  makeEmpty,
  moveFolderOrFile,
  removeBelow,
  statOf,
  UNLOCK_FOLDERS,
} from '../git/system/disk.ts';
import { launch } from '../git/system/launcher.ts';
import { listTree } from '../git/trees.ts';

export interface CheckoutFiles {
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
export async function withSafeCheckout<T>(files: CheckoutFiles, work: (unlisted: RawPath[]) => Promise<T>): Promise<T> {
  const { root, folder } = files;
  if (!statOf(root)?.isDirectory()) await makeEmpty(root);
  chmodSync(root, 0o755);
  // Only one call at a time works on a checkout, so any lock was left by a dead process.
  rmSync(`${files.index}.lock`, { force: true });

  const special = '! -type f ! -type d ! -type l -print0';
  const lockedRules = '-name .gitignore -type f ! -perm -400 -exec chmod u+r {} ;';
  const unlisted = await findInCheckout(files, `-name .git -print0 -prune -o ${special} -o ${lockedRules}`);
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

/** What an install command has added that is not source code: package folders, virtualenvs and huge files. */
export async function findInstalled(files: CheckoutFiles, treeBefore: string, limits: Limits): Promise<string[]> {
  const huge = `-size +${limits.untrackedFileMegabytes * 1024}k`;
  const expression = `-name node_modules -print0 -prune -o -type f ( -name pyvenv.cfg -o ${huge} ) -print0`;
  const found = await withSafeCheckout(files, () => findInCheckout(files, expression));
  const paths = found.map((path) => toText(path.replace(/\/pyvenv\.cfg$/, '')));
  const tracked = (await listTree(files.store, treeBefore, paths)).map(({ path }) => toText(path));
  return paths.filter((path) => !tracked.some(within([path])));
}

/** What an expression of `find` prints outside `.git` and the dependencies. It unlocks each folder on its way. */
async function findInCheckout({ root, dependencies, store }: CheckoutFiles, expression: string): Promise<RawPath[]> {
  const skipped = dependencies.flatMap((path) => ['-o', '-path', `./${escapeGlob(path)}`]).slice(1);
  const argv = [
    ['find', '.', '-path', './.git', '-prune', '-o'],
    skipped.length ? ['-type', 'd', '(', ...skipped, ')', '-prune', '-o'] : [],
    ['(', ...UNLOCK_FOLDERS, '-false', ')', '-o', ...expression.split(' ')],
  ].flat();
  const paths = splitRecords(await launch(argv, { cwd: root, signal: store.signal })).map((path) =>
    path.slice('./'.length),
  );
  // A path that is too long for the operating system is skipped, since git cannot read it either.
  return paths.filter((path) => statOf(onDisk(root, path)));
}

export function gitIn({ store, index, root }: CheckoutFiles, args: string[]): Promise<Buffer> {
  return store.git(args, { index, workTree: root });
}

/** What is not in the index, except the dependencies. */
export async function listUntracked(
  files: CheckoutFiles,
  flag: '--exclude-standard' | '--directory',
): Promise<RawPath[]> {
  const excludes = files.dependencies.map((path) => `--exclude=/${escapeGlob(path)}`);
  return splitRecords(await gitIn(files, ['ls-files', '-z', '--others', flag, ...excludes])).map((path) =>
    path.replace(/\/$/, ''),
  );
}

/** All that is not in the index, with a folder standing for its contents. `unlisted` is from `withSafeCheckout`. */
export async function listExtras(files: CheckoutFiles, unlisted: RawPath[]): Promise<RawPath[]> {
  const isStillThere = (path: RawPath) => {
    const stats = statOf(onDisk(files.root, path));
    return path.endsWith('/.git') || !(isStorable(stats) || stats?.isDirectory());
  };
  return [
    ...(await listUntracked(files, '--directory')),
    ...unlisted.filter(isStillThere),
    ...files.dependencies.map(toRaw),
  ];
}

/** Writes the tree's files where they differ, and removes those that only the index has. */
export async function checkOut(files: CheckoutFiles, tree: string): Promise<void> {
  const onAllCores = ['-c', 'checkout.workers=0', '-c', 'checkout.thresholdForParallelism=2000'];
  await gitIn(files, [...onAllCores, 'read-tree', '--reset', '-u', tree]);
}

/** Removes what is neither in the index nor ignored. */
export async function removeUntracked(files: CheckoutFiles): Promise<void> {
  const paths = await listUntracked(files, '--exclude-standard');
  await removeBelow(files.root, paths);
  if (paths.some((path) => IGNORE_FILE.test(path))) await removeUntracked(files);
}
