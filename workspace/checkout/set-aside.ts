// Keeps what only the worker's checkout has while that is given back in a long wait: ignored files, its `.git` with the
// stash, its temporary folder, and what it has changed in its dependencies and its home. All the rest can be made again.
//
// The list is written before anything is moved, and removed after everything is back. Whatever a crash leaves in
// between, the checkout and what is set aside together hold all of it.

import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RawPath } from '../../protocol/repository/git.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { onDisk, toRaw, within } from '../git/paths.ts';
import {
  createYielder,
  isAccessibleFolder,
  moveFolderOrFile,
  remove,
  removeBelow,
  statOf,
  statsBelow,
} from '../git/system/disk.ts';
import { walk } from '../git/system/walk.ts';
import { listExtras, withSafeCheckout } from './checkout-files.ts';
import type { CheckoutFolder } from './checkout-folder.ts';
import type { CheckoutState } from './checkout-state.ts';

interface Aside {
  /** From the checkout's private folder. None is below another, and each is kept under its number. */
  paths: RawPath[];
  state: CheckoutState;
}

const asideOf = ({ path }: CheckoutFolder): string => `${path}.aside`;
const listOf = (folder: CheckoutFolder): string => join(asideOf(folder), 'list.json');
const markOf = ({ path }: CheckoutFolder): string => join(path, 'made.json');

/** Notes that all that is here now can be made again, except `own`. The note's time is the file system's. */
export async function markMade(folder: CheckoutFolder, own: RawPath[] = []): Promise<void> {
  const mark = (): number | undefined => {
    writeWhole(markOf(folder), own, false);
    return statOf(markOf(folder))?.mtimeMs;
  };
  const first = mark();
  const { dependencies, setup } = folder.prepared;
  // That clock ticks every few milliseconds, and what was just installed must be older than the note.
  while ((dependencies.length || setup?.length) && mark() === first) await sleep(1);
}

/** Gives a function to call afterwards, if what was installed meanwhile is something that set-up will make again. */
export async function beforeInstall(folder: CheckoutFolder): Promise<() => Promise<void>> {
  if (!statOf(markOf(folder))) return async () => {};
  const own = await findChanged(folder);
  return () => markMade(folder, own);
}

/** Until the next `markMade`, everything counts as the worker's. */
export function forgetMade(folder: CheckoutFolder): void {
  rmSync(markOf(folder), { force: true });
}

export function readAside(folder: CheckoutFolder): Aside | null {
  return statOf(listOf(folder)) && JSON.parse(readFileSync(listOf(folder), 'utf8'));
}

/** Afterwards the checkout can be removed. Nothing may be running in it. */
export async function setAside(folder: CheckoutFolder): Promise<void> {
  const { state } = folder;
  // A checkout with an inventory is made clean before each use.
  if (!state || statOf(folder.inventory)) return;
  let aside = readAside(folder);
  if (!aside) {
    aside = { paths: await findOwn(folder), state };
    await remove(asideOf(folder));
    mkdirSync(asideOf(folder));
    writeWhole(listOf(folder), aside);
  }
  const [stat, yieldSometimes] = [statsBelow(folder.path), createYielder()];
  for (const [number, path] of aside.paths.entries()) {
    await yieldSometimes();
    const kept = join(asideOf(folder), `${number}`);
    if (statOf(kept) || !stat(path)) continue;
    makeParents(folder.path, path);
    moveFolderOrFile(onDisk(folder.path, path), kept);
  }
}

/** Puts it over a checkout that has been set up. That must then be restored, since leftovers come back too. */
export async function takeBack(folder: CheckoutFolder, { paths, state }: Aside): Promise<void> {
  const keptAt = (number: number): string => join(asideOf(folder), `${number}`);
  const kept = [...paths.entries()].filter(([number]) => statOf(keptAt(number)));
  const [stat, yieldSometimes] = [statsBelow(folder.path), createYielder()];
  await removeBelow(
    folder.path,
    kept.flatMap(([, path]) => (stat(path) ? path : [])),
  );
  for (const [number, path] of kept) {
    await yieldSometimes();
    if (makeParents(folder.path, path)) moveFolderOrFile(keptAt(number), onDisk(folder.path, path));
  }
  await markMade(folder, paths);
  const dependencies = [...new Set([...folder.prepared.dependencies, ...state.dependencies])];
  folder.update({ dependencies, freshFor: undefined });
  rmSync(listOf(folder));
  await remove(asideOf(folder));
}

const inWork = (path: RawPath): RawPath => `work/${path}`;
const installedIn = ({ files }: CheckoutFolder): RawPath[] => ['home', ...files.dependencies.map(toRaw).map(inWork)];

async function findOwn(folder: CheckoutFolder): Promise<RawPath[]> {
  const { files } = folder;
  const installed = installedIn(folder);
  const extras = await withSafeCheckout(files, (unlisted) => listExtras(files, unlisted));
  const others = ['.git', ...extras].map(inWork).filter((path) => !installed.includes(path));
  const own = new Set(['temp', ...others, ...(await findChanged(folder))]);
  const isWithinOwn = within(own);
  return [...own].filter((path) => !foldersAbove(path).some(isWithinOwn));
}

/** What the worker has added or changed in its dependencies and its home. */
async function findChanged(folder: CheckoutFolder): Promise<RawPath[]> {
  const madeAtMs = statOf(markOf(folder))?.mtimeMs ?? 0;
  const changed = new Set<RawPath>(madeAtMs ? JSON.parse(readFileSync(markOf(folder), 'utf8')) : []);
  await walk(folder.path, installedIn(folder), (path, stats) => {
    if (isChangedSince(madeAtMs, stats)) changed.add(path);
    return !changed.has(path);
  });
  return [...changed];
}

/** A folder counts as a whole if it is new, or was moved. One that only gained or lost entries is judged by those. */
function isChangedSince(timeMs: number, stats: Stats): boolean {
  if (stats.ctimeMs < timeMs) return false;
  return !stats.isDirectory() || stats.birthtimeMs >= timeMs || !stats.birthtimeMs || stats.mtimeMs < timeMs;
}

/** False if something other than a folder is in the way. Go makes its folders read-only. */
function makeParents(root: string, path: RawPath): boolean {
  return foldersAbove(path).every((parent) => {
    const folder = onDisk(root, parent);
    const stats = statOf(folder);
    if (!stats) mkdirSync(folder);
    else if (stats.isDirectory() && !isAccessibleFolder(folder)) chmodSync(folder, stats.mode | 0o700);
    return isAccessibleFolder(folder);
  });
}

function writeWhole(file: string, value: unknown, flush = true): void {
  writeFileSync(`${file}.new`, JSON.stringify(value), { flush });
  renameSync(`${file}.new`, file);
}
