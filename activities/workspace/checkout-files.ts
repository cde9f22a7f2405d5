// Moves files between a checkout and the store. Git's directory and index for that are out of every command's reach,
// and git is let into the checkout only once nothing there can stall or mislead it.
import { chmodSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits } from '../../protocol/config.ts';
import { ToolError } from '../failures.ts';
import {
  hasRealParents,
  isStorable,
  MEGABYTE,
  makeEmpty,
  moveFolderOrFile,
  pacer,
  removeBelow,
  statOf,
  statsBelow,
  together,
  UNLOCK_FOLDERS,
} from './disk.ts';
import { launch } from './launcher.ts';
import { excessOf } from './limits.ts';
import { escapeGlob, nameSome, onDisk, type RawPath, splitRecords, toRaw } from './paths.ts';
import type { Store } from './store.ts';
import { addFiles, differences, editIndex, removals, writeTree } from './trees.ts';

export interface Site {
  store: Store;
  /** The checkout's private folder, which holds its root. */
  folder: string;
  root: string;
  index: string;
  /** Installed paths, as text: never part of a snapshot, and never looked into. */
  dependencies: string[];
}

const IGNORE_FILE = /(^|\/)\.gitignore$/;

/** Runs `work` with the checkout safe for git. It is given what git does not list: special files and nested `.git`. */
export async function guarded<T>(site: Site, work: (unlisted: RawPath[]) => Promise<T>): Promise<T> {
  const { root, folder } = site;
  if (!statOf(root)?.isDirectory()) await makeEmpty(root);
  chmodSync(root, 0o755);
  // Only one call at a time works on a checkout, so a lock is a dead process's.
  rmSync(`${site.index}.lock`, { force: true });

  const special = ['!', '-type', 'f', '!', '-type', 'd', '!', '-type', 'l', '-print0'];
  const lockedRules = ['-name', '.gitignore', '-type', 'f', '!', '-perm', '-400', '-exec', 'chmod', 'u+r', '{}', ';'];
  const unlisted = await findInCheckout(site, [
    '-name',
    '.git',
    '-print0',
    '-prune',
    '-o',
    ...special,
    '-o',
    ...lockedRules,
  ]);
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

/** What an expression of `find` prints outside `.git` and the dependencies. It unlocks each folder on its way. */
export async function findInCheckout({ root, dependencies, store }: Site, expression: string[]): Promise<RawPath[]> {
  const skipped = dependencies.flatMap((path) => ['-o', '-path', `./${escapeGlob(path)}`]).slice(1);
  const argv = [
    ['find', '.', '-path', './.git', '-prune', '-o'],
    skipped.length ? ['-type', 'd', '(', ...skipped, ')', '-prune', '-o'] : [],
    ['(', ...UNLOCK_FOLDERS, '-false', ')', '-o', ...expression],
  ].flat();
  const paths = splitRecords(await launch(argv, { cwd: root, signal: store.signal })).map((path) =>
    path.slice('./'.length),
  );
  // What lies deeper than a path can name is out of git's reach too.
  return paths.filter((path) => statOf(onDisk(root, path)));
}

function git({ store, index, root }: Site, args: string[]): Promise<Buffer> {
  return store.git(args, { index, workTree: root });
}

/** What is not in the index, less the dependencies. */
async function listUntracked(site: Site, flag: '--exclude-standard' | '--directory'): Promise<RawPath[]> {
  const excludes = site.dependencies.map((path) => `--exclude=/${escapeGlob(path)}`);
  return splitRecords(await git(site, ['ls-files', '-z', '--others', flag, ...excludes])).map((path) =>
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
  await git(site, [...onAllCores, 'read-tree', '--reset', '-u', tree]);
}

/** Removes what is neither in the index nor ignored. */
export async function removeUntracked(site: Site): Promise<void> {
  const paths = await listUntracked(site, '--exclude-standard');
  await removeBelow(site.root, paths);
  if (paths.some((path) => IGNORE_FILE.test(path))) await removeUntracked(site);
}

interface Recording {
  /** The tree that the index holds, if that is known. */
  indexed: string | null;
  /** Its files count even if they are ignored. */
  startTree: string;
  limits: Limits;
}

/** Brings the index up to date with the checkout, and gives its tree. Throws `ToolError` past a limit. */
export async function record(site: Site, { indexed, startTree, limits }: Recording): Promise<string> {
  const { store, root } = site;
  const index = { index: site.index, workTree: root };
  const last = indexed ?? (await writeTree(store, index));
  const [touched, untracked, sinceStart] = await together(
    git(site, ['diff-files', '-z', '--name-only']).then(splitRecords),
    listUntracked(site, '--exclude-standard'),
    differences(store, startTree, last),
  );
  const stat = statsBelow(root);
  const broughtBack = sinceStart.flatMap(({ path, after }) => (!after && isStorable(stat(path)) ? path : []));
  const paths = [...new Set([...touched, ...untracked, ...broughtBack])];
  if (!paths.length) return last;

  const isNew = new Set([...untracked, ...sinceStart.flatMap(({ path, before }) => (before ? [] : path))]);
  for (const path of broughtBack) isNew.delete(path);
  // A stray file that an earlier snapshot took in leaves again once the role ignores it.
  const ignoring = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const ignored = paths.some((path) => IGNORE_FILE.test(path)) ? splitRecords(await git(site, ignoring)) : [];
  const gone = new Set(ignored.filter((path) => isNew.has(path)));

  const present: RawPath[] = [];
  const huge: RawPath[] = [];
  const pace = pacer();
  let bytes = 0;
  for (const path of paths) {
    await pace();
    const stats = stat(path);
    if (!stats || !isStorable(stats) || gone.has(path)) {
      gone.add(path);
      continue;
    }
    if (stats.isFile() && !(stats.mode & 0o400)) chmodSync(onDisk(root, path), stats.mode | 0o600);
    if (isNew.has(path) && stats.size > limits.untrackedFileMegabytes * MEGABYTE) huge.push(path);
    present.push(path);
    bytes += stats.size;
  }
  const excess = huge.length
    ? `new files over ${limits.untrackedFileMegabytes} MB (limits.untrackedFileMegabytes in config.json): ${nameSome(huge)}`
    : excessOf(limits, isNew.size, bytes);
  if (excess)
    throw new ToolError(
      `The change cannot be recorded, since it has ${excess}. Delete what is not source, or add it to .gitignore.`,
    );

  await editIndex(store, index, removals([...gone]));
  await addFiles(store, present, index);
  return writeTree(store, index);
}
