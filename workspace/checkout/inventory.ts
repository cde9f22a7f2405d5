// A record of what the dependency copy and set-up made in a checkout, used to undo every later change.

import { constants, copyFileSync, mkdirSync, type Stats, utimesSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import type { RawPath } from '../../protocol/repository/git.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { onDisk } from '../git/paths.ts';
import { createYielder, hasRealParents, isShortage, removeBelow, statOf } from '../git/system/disk.ts';
import { walk } from '../git/system/walk.ts';

/** For a file: the metadata that an exact copy shares, and a version that any write changes. Null for a folder. */
type Stamp = [metadata: string, version: string] | null;

function metadataOf({ mode, size, mtimeMs }: Stats): string {
  return `${mode} ${size} ${mtimeMs}`;
}

function versionOf(path: RawPath, stats: Stats): string {
  // Hubo itself moves a nested `.git` aside and back, which changes its ctime.
  return `${stats.ino} ${path.endsWith('/.git') ? stats.mtimeMs : stats.ctimeMs}`;
}

/** Records in `file` all that is at or below these paths. */
export async function takeInventory(file: string, root: string, paths: RawPath[]): Promise<void> {
  const inventory = new Map<RawPath, Stamp>(paths.flatMap(foldersAbove).map((parent) => [parent, null]));
  await walk(root, paths, (path, stats) => {
    inventory.set(path, stats.isDirectory() ? null : [metadataOf(stats), versionOf(path, stats)]);
    return true;
  });
  await save(file, inventory);
}

/**
 * Removes whatever at or below these paths is not as recorded, and copies what is then missing from `original`, such
 * as the user's working tree. False if that is not enough, so that the checkout has to be set up again.
 */
export async function restoreInventory(
  file: string,
  root: string,
  paths: RawPath[],
  original: string | null,
): Promise<boolean> {
  if (!statOf(file)) return false;
  const inventory = new Map<RawPath, Stamp>(JSON.parse(await readFile(file, 'utf8')));
  const missing = new Map(inventory);
  const strays: RawPath[] = [];
  await walk(root, paths, (path, stats) => {
    const stamp = inventory.get(path);
    const isIntact = stats.isDirectory() ? stamp === null : stamp?.[1] === versionOf(path, stats);
    if (isIntact) missing.delete(path);
    else strays.push(path);
    return isIntact;
  });
  await removeBelow(root, strays);

  const yieldSometimes = createYielder();
  let hasCopied = false;
  for (const [path, stamp] of missing) {
    await yieldSometimes();
    if (!hasRealParents(root, path)) return false;
    const destination = onDisk(root, path);
    if (!stamp) {
      if (!statOf(destination)) mkdirSync(destination);
      continue;
    }
    const copy = original && copyIfUnchanged(onDisk(original, path), destination, stamp[0]);
    if (!copy) return false;
    inventory.set(path, [stamp[0], versionOf(path, copy)]);
    hasCopied = true;
  }
  if (hasCopied) await save(file, inventory);
  return true;
}

function copyIfUnchanged(source: Buffer, destination: Buffer, metadata: string): Stats | null {
  const stats = statOf(source);
  if (!stats?.isFile() || metadataOf(stats) !== metadata) return null;
  try {
    copyFileSync(source, destination, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  } catch (error) {
    if (isShortage(error)) throw error;
    return null;
  }
  utimesSync(destination, stats.atime, stats.mtime);
  return statOf(destination);
}

async function save(file: string, inventory: Map<RawPath, Stamp>): Promise<void> {
  await writeFile(`${file}.new`, JSON.stringify([...inventory]));
  await rename(`${file}.new`, file);
}
