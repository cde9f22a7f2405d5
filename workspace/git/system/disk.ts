// File operations that are safe in folders where somebody else has written: none follows a symbolic link.

import {
  chmodSync,
  lstatSync,
  mkdirSync,
  type PathLike,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  type Stats,
  statfsSync,
  unlinkSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import type { RawPath } from '../../../protocol/repository/git.ts';
import { foldersAbove } from '../../../protocol/repository/paths.ts';
import { quote } from '../../../sandbox/quote.ts';
import { Blocked, CannotBegin, Outage, ToolError } from '../../../service/errors.ts';
import { joinRecords, onDisk, toRaw } from '../paths.ts';
import { launch, ProgramFailed } from './launcher.ts';

export const MEGABYTE = 1024 * 1024;

/** Null if the path does not exist or cannot be read. */
export function statOf(path: PathLike): Stats | null {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}

/** Makes a `statOf` for paths below a root, which treats anything behind a symbolic link as absent. */
export function statsBelow(root: string): (path: RawPath) => Stats | null {
  const folders = new Map<RawPath, boolean>();
  const isFolder = (path: RawPath): boolean => {
    if (!folders.has(path)) folders.set(path, stat(path)?.isDirectory() ?? false);
    return folders.get(path) === true;
  };
  const stat = (path: RawPath): Stats | null => {
    const slash = path.lastIndexOf('/');
    return slash < 0 || isFolder(path.slice(0, slash)) ? statOf(onDisk(root, path)) : null;
  };
  return stat;
}

export function hasRealParents(root: string, path: RawPath): boolean {
  return foldersAbove(path).every((parent) => statOf(onDisk(root, parent))?.isDirectory());
}

/** Whether git can store it. */
export function isStorable(stats: Stats | null): boolean {
  return stats !== null && (stats.isFile() || stats.isSymbolicLink());
}

export function isAccessibleFolder(path: PathLike): boolean {
  const stats = statOf(path);
  return stats?.isDirectory() ? (stats.mode & 0o700) === 0o700 : false;
}

/** Only root may move a read-only folder to another parent. */
export function moveFolderOrFile(from: PathLike, to: PathLike): void {
  const stats = statOf(from);
  if (stats?.isDirectory() && !isAccessibleFolder(from)) chmodSync(from, stats.mode | 0o700);
  renameSync(from, to);
}

export async function copyTree(source: string, destination: string, signal: AbortSignal): Promise<void> {
  // Both share the blocks of the original where the disk can.
  const flags = process.platform === 'darwin' ? ['-RPpc'] : ['-RP', '--preserve=mode,timestamps', '--reflink=auto'];
  try {
    await launch(['cp', ...flags, source, destination], { signal });
  } catch (error) {
    // A cache in there may belong to another user, or be changing. The rest is copied all the same.
    const complaints = error instanceof ProgramFailed ? error.stderr.split('\n').slice(-20) : [''];
    if (!complaints.every((line) => /(Permission denied|No such file or directory)$/.test(line))) throw error;
  }
}

/** Makes it an empty folder, whatever it is. */
export async function makeEmpty(folder: string): Promise<void> {
  if (isAccessibleFolder(folder) && !readdirSync(folder).length) return;
  await remove(folder);
  mkdirSync(folder);
}

/** Whether a regular file with just this text is there. */
export function hasContent(path: string, text: string): boolean {
  const stats = statOf(path);
  const readable = stats?.isFile() && stats.mode & 0o400 && stats.size === Buffer.byteLength(text);
  return Boolean(readable) && readFileSync(path, 'utf8') === text;
}

/** The arguments of `find` that restore the owner's permission to enter and change folders. */
export const UNLOCK_FOLDERS = ['-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';'];

/** A few files go sooner than `rm` would start. */
const MAX_REMOVED_IN_PROCESS = 100;

/** False if any of it is left. */
function removeIfSmall(path: RawPath, budget: { entries: number }): boolean {
  const name = Buffer.from(path, 'latin1');
  try {
    const stats = --budget.entries < 0 ? null : lstatSync(name, { throwIfNoEntry: false });
    if (!stats || stats.size > MEGABYTE) return stats === undefined;
    if (!stats.isDirectory()) unlinkSync(name);
    else if (readdirSync(name, 'latin1').every((entry) => removeIfSmall(`${path}/${entry}`, budget))) rmdirSync(name);
    else return false;
    return true;
  } catch {
    return false;
  }
}

/** Removes files and folders, however deep or locked. */
export async function removeBelow(root: string, paths: RawPath[]): Promise<void> {
  const budget = { entries: MAX_REMOVED_IN_PROCESS };
  const left = paths.map((path) => `${toRaw(root)}/${path}`).filter((path) => !removeIfSmall(path, budget));
  if (!left.length) return;
  const input = joinRecords(left);
  await launch(['xargs', '-0', 'rm', '-rf'], { input }).catch(() => {
    const unlock = `find "$@" ${UNLOCK_FOLDERS.map(quote).join(' ')}; rm -rf "$@"`;
    return launch(['xargs', '-0', 'sh', '-c', unlock, 'sh'], { input });
  });
}

export async function remove(path: string): Promise<void> {
  if (statOf(path)) await removeBelow('', [toRaw(path.slice(1))]);
}

/** Syncs these folders to disk, so that their entries survive a power cut. */
export async function flushFolders(folders: string[]): Promise<void> {
  // There may be more of them than the process has descriptors, and Node has only four threads for them anyway.
  const waiting = [...folders];
  const flush = async (): Promise<void> => {
    for (let folder = waiting.pop(); folder; folder = waiting.pop()) {
      const handle = await open(folder);
      await handle.sync().finally(() => handle.close());
    }
  };
  await Promise.all(Array.from({ length: 4 }, flush));
}

/** Makes a function to await in a long loop of synchronous calls, which now and then yields to the event loop. */
export function createYielder(): () => Promise<void> | undefined {
  const CALLS_PER_YIELD = 1000;
  let calls = 0;
  return () => (++calls % CALLS_PER_YIELD ? undefined : setImmediate());
}

const SHORTAGE =
  /\b(ENOSPC|EDQUOT|EMFILE|ENFILE|EAGAIN|ENOMEM)\b|No space left on device|Disk quota exceeded|Out of diskspace|Too many open files|Cannot fork|Cannot allocate memory/i;

/** Whether the machine ran short of something, such as disk or memory. That is temporary, and not the repository's fault. */
export function isShortage(error: unknown): boolean {
  return error instanceof Error && SHORTAGE.test(error.message);
}

/** Turns a shortage on the machine, such as a full disk, into an `Outage`. */
export async function withShortagesAsOutages<T>(folder: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Error) || [CannotBegin, Blocked, ToolError].some((kind) => error instanceof kind))
      throw error;
    // Git does not always say why a write failed.
    const unexplained = /unable to (write|create)|failed to write/i.test(error.message) && isFull(folder);
    if (!isShortage(error) && !unexplained) throw error;
    const cause = SHORTAGE.exec(error.message)?.[0] ?? 'No space left on device';
    throw new Outage(`The machine has run short (${cause}). Free disk space or memory, and the session goes on.`);
  }
}

function isFull(folder: string): boolean {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < 16 * MEGABYTE;
}

/** Like `Promise.all`, but a failure waits for the rest, so that nothing still writes when the caller cleans up. */
export async function waitForAll<T extends unknown[]>(...work: T): Promise<{ [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
