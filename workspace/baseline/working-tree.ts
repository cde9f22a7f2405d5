// Lists the user's working tree as it stands, and writes nothing there.

import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import type { RawPath } from '../../protocol/repository/git.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { CannotBegin } from '../../service/errors.ts';
import { unreadable } from '../git/history.ts';
import { aboutPaths, onDisk, parseRecord, splitRecords, toPathList, toRaw, toText, within } from '../git/paths.ts';
import { type Repository, repositoryAt, resolveRevision } from '../git/repository.ts';
import { createYielder, isStorable, MEGABYTE, statsBelow } from '../git/system/disk.ts';
import { type Difference, type Edit, SUBMODULE } from '../git/trees.ts';
import { type ImportContext, refuseIfTooLarge } from './committed-tree.ts';

export interface Listing {
  /** The baseline's files, including those of submodules and nested repositories, with their sizes. */
  files: Map<RawPath, number>;
  untracked: RawPath[];
  /** Tracked files that were left out of the baseline, but must not count as deleted. */
  skipped: Set<RawPath>;
  /** Tracked, and marked so that git ignores their edits: `--assume-unchanged` or `--skip-worktree`. */
  hiddenEdits: Set<RawPath>;
  /** The outermost repository's submodules, at the commits that they have checked out. */
  links: Edit[];
  /** Every repository that was read, by the prefix of its paths. */
  repositories: Map<RawPath, Repository>;
  limitations: RepositoryLimitation[];
}

/** Finds the files of the baseline, and reads none of them. Throws `CannotBegin`. */
export async function listWorkingTree({ repository: top, limits, home, signal }: ImportContext): Promise<Listing> {
  const listing: Listing = {
    files: new Map(),
    untracked: [],
    skipped: new Set(),
    hiddenEdits: new Set(),
    links: [],
    repositories: new Map(),
    limitations: [],
  };
  const leftOut = { huge: [] as RawPath[], locked: [] as RawPath[], sparse: [] as RawPath[], absent: [] as RawPath[] };
  const stat = statsBelow(top.root);
  const yieldSometimes = createYielder();
  // A repository may hold the user's whole home folder, and so Hubo's token.
  const isInHuboHome = within([toRaw(relative(top.root, home))].filter((path) => !path.startsWith('../')));
  let bytes = 0;

  const take = (path: RawPath, tag: string) => {
    const stats = stat(path);
    const tracked = tag !== '?';
    if (!stats || !isStorable(stats)) {
      if (tag === 'S') leftOut.sparse.push(path);
      else if (isDenied(onDisk(top.root, path))) leftOut.locked.push(path);
    } else if (!tracked && stats.size > limits.untrackedFileMegabytes * MEGABYTE) leftOut.huge.push(path);
    else if (!isPlainlyReadable(stats) && isDenied(onDisk(top.root, path))) leftOut.locked.push(path);
    else {
      listing.files.set(path, stats.size);
      if (!tracked) listing.untracked.push(path);
      bytes += stats.size;
    }
  };

  const list = async (repository: Repository, prefix: RawPath): Promise<void> => {
    listing.repositories.set(prefix, repository);
    const entries = await entriesOf(repository, prefix);
    refuseIfTooLarge(limits, listing.files.size + entries.length, bytes);
    for (const { path, tag, mode, id, isAssumed } of entries.filter((entry) => !isInHuboHome(entry.path))) {
      await yieldSometimes();
      if (mode !== SUBMODULE && !path.endsWith('/')) {
        take(path, tag);
        if (isAssumed || (tag === 'S' && listing.files.has(path))) listing.hiddenEdits.add(path);
        continue;
      }
      const folder = path.replace(/\/$/, '');
      const isThere = stat(folder)?.isDirectory();
      const inner = isThere ? await repositoryAt(join(top.root, toText(folder)), signal) : null;
      if (inner) await list(inner, `${folder}/`);
      else if (isThere || tag === 'S') leftOut.absent.push(folder);
      else take(folder, tag);
      if (prefix || mode !== SUBMODULE || !(isThere || tag === 'S')) continue;
      listing.links.push({ path, after: { mode, id: (inner && (await resolveRevision(inner, 'HEAD'))) ?? id } });
    }
  };

  await list(top, '');
  refuseIfTooLarge(limits, listing.files.size, bytes);
  listing.skipped = new Set([...leftOut.locked, ...leftOut.sparse, ...leftOut.absent]);
  const maxMegabytes = limits.untrackedFileMegabytes;
  listing.limitations = [
    ...aboutPaths('large_untracked_files', leftOut.huge).map((limitation) => ({ ...limitation, maxMegabytes })),
    ...aboutPaths('unreadable_files', leftOut.locked),
    ...aboutPaths('outside_sparse_checkout', leftOut.sparse),
    ...aboutPaths('unavailable_submodules', leftOut.absent),
  ];
  return listing;
}

/** A nested repository is an untracked path that ends in a slash. */
async function entriesOf(repository: Repository, prefix: RawPath) {
  const args = ['ls-files', '-z', '-v', '--stage', '--others', '--exclude-standard'];
  const entries = splitRecords(await repository.git(args).catch(unreadable(repository))).map((record) => {
    if (record.startsWith('?')) return { path: prefix + record.slice(2), tag: '?', mode: '', id: '', isAssumed: false };
    const { fields, path } = parseRecord(record);
    const [tag = '', mode = '', id = ''] = fields;
    return { path: prefix + path, tag: tag.toUpperCase(), mode, id, isAssumed: tag !== tag.toUpperCase() };
  });
  const unmerged = new Set(entries.flatMap(({ tag, path }) => (tag === 'M' ? path : [])));
  if (!unmerged.size) return entries;
  throw new CannotBegin({ kind: 'unmerged_paths', paths: toPathList([...unmerged]) });
}

function isPlainlyReadable(stats: Stats): boolean {
  return stats.isSymbolicLink() || (stats.uid === process.getuid?.() && (stats.mode & 0o400) !== 0);
}

function isDenied(path: Buffer): boolean {
  try {
    accessSync(path, constants.R_OK);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES';
  }
}

/**
 * The files that the user's git knows to be as they were committed, although their bytes differ: a filter or a line-end
 * rule wrote them. `git status` would run that filter, so this compares the index's record of each file with the disk.
 */
export async function unchangedForGit({ repositories }: Listing, changes: Difference[]): Promise<Set<RawPath>> {
  const MAX_NAMED = 200;
  const RECORD = /\d+ (\w+) 0\t([^\0]*)\0 {2}ctime: .*\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+).*\n/gy;
  const committed = new Map(changes.flatMap(({ path, before, after }) => (before && after ? [[path, before.id]] : [])));
  const unchanged = new Set<RawPath>();
  const yieldSometimes = createYielder();
  for (const [prefix, repository] of repositories) {
    const paths = [...committed.keys()].flatMap((path) =>
      path.startsWith(prefix) ? toText(path.slice(prefix.length)) : [],
    );
    if (!paths.length) continue;
    const output = await repository.git([
      'ls-files',
      '-z',
      '--stage',
      '--debug',
      '--',
      ...(paths.length > MAX_NAMED ? [] : paths),
    ]);
    for (const [, id, path = '', seconds = '', nanoseconds = '', size] of output.toString('latin1').matchAll(RECORD)) {
      // Whole seconds are too coarse to show an edit that was made just after the commit.
      if (committed.get(prefix + path) !== id || nanoseconds === '0') continue;
      await yieldSometimes();
      const stats = lstatSync(onDisk(repository.root, path), { bigint: true, throwIfNoEntry: false });
      const writtenAt = BigInt(seconds + nanoseconds.padStart(9, '0'));
      if (stats?.mtimeNs === writtenAt && String(stats.size) === size) unchanged.add(prefix + path);
    }
  }
  return unchanged;
}
