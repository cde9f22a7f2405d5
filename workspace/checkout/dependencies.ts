// The ignored folders that a project needs in order to run, which each checkout gets a copy of.

import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Baseline, Origin } from '../../protocol/repository/baseline.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { CannotBegin } from '../../service/errors.ts';
import { treePath } from '../git/files.ts';
import { toText, within } from '../git/paths.ts';
import { orNull, usersGit } from '../git/repository.ts';
import { copyTree, makeEmpty, moveFolderOrFile, remove, statOf, waitForAll } from '../git/system/disk.ts';
import type { CheckoutFiles } from './checkout-files.ts';
import { relocate } from './relocate.ts';

const DEPENDENCY_NAME = /(^|\/)(node_modules|\.venv|vendor|[^/]+\.egg-info|(?:maven|gradle)-wrapper\.jar)(\/|$)/;

/**
 * Runs while the tree is being checked out. `seenAt` is the checkout's path as commands see it. `displaced` lists
 * dependencies skipped because the tree has files there.
 */
export async function copyDependencies(
  baseline: Baseline,
  { root, folder }: CheckoutFiles,
  seenAt: string,
  checkingOut: Promise<void>,
  signal: AbortSignal,
): Promise<{ dependencies: string[]; displaced: string[] }> {
  const { workTree } = baseline.origin;
  if (!workTree) return checkingOut.then(() => ({ dependencies: [], displaced: [] }));
  const copy = { workTree, root, seenAt, staging: join(folder, 'staging'), signal };
  const stage = async () => {
    const paths = await findDependencies(baseline, copy);
    await stageDependencies(paths, copy);
    return paths;
  };
  const [found] = await waitForAll(stage(), checkingOut);
  const dependencies = await placeDependencies(found, copy);
  return { dependencies, displaced: found.filter((path) => !dependencies.includes(path)) };
}

/** Looks in the user's working tree as it is now. The paths are text, and none is below another. */
async function findDependencies(
  { origin: { nested }, config }: Baseline,
  { workTree, signal }: Copy,
): Promise<string[]> {
  const ignored: string[] = [];
  for (const folder of ['', ...nested.map((path) => `${toText(path)}/`)]) {
    const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
    const output = await usersGit(args, { cwd: join(workTree, folder), signal }).catch(orNull);
    for (const path of output?.toString().split('\0') ?? [])
      if (path && path !== './') ignored.push(folder + path.replace(/\/$/, ''));
  }
  const named = (config.copy ?? []).flatMap((path) => treePath(path) ?? []);
  const [isNamed, isIgnored] = [within(named), within(ignored)];
  const found = new Set([
    ...ignored.filter(
      (path) => DEPENDENCY_NAME.test(path) || isNamed(path) || statOf(join(workTree, path, 'pyvenv.cfg')),
    ),
    ...named.filter((path) => isIgnored(path) && staysInside(workTree, path)),
  ]);
  return [...found].filter(
    (path) => statOf(join(workTree, path)) && !foldersAbove(path).some((parent) => found.has(parent)),
  );
}

/** Whether the user has this path. An environment that they keep elsewhere counts as the `.venv` that checkouts get. */
export function hasInstalled({ workTree, python }: Origin, path: string): boolean {
  const isInEnvironment = within(python?.environments.map(({ folder }) => join(folder, '.venv')) ?? []);
  return workTree !== null && (isInEnvironment(path) || existsSync(join(workTree, path)));
}

/** Throws `CannotBegin`. */
export function validateCopyPaths(paths: string[], workTree: string | null): void {
  for (const given of paths) {
    const path = treePath(given);
    if (path && path !== '.' && !/(^|\/)\.git(\/|$)/i.test(path) && (!workTree || staysInside(workTree, path)))
      continue;
    throw new CannotBegin({ kind: 'copy_path_invalid', path: given });
  }
}

function staysInside(workTree: string, path: string): boolean {
  try {
    return realpathSync(join(workTree, path)).startsWith(`${workTree}/`);
  } catch {
    return true;
  }
}

interface Copy {
  workTree: string;
  root: string;
  seenAt: string;
  /** A folder on the checkout's disk, out of every command's reach. */
  staging: string;
  signal: AbortSignal;
}

async function stageDependencies(paths: string[], { workTree, staging, signal }: Copy): Promise<void> {
  if (paths.length) await makeEmpty(staging);
  for (const [number, path] of paths.entries())
    await copyTree(sourceOf(workTree, path), `${staging}/${number}`, signal);
}

/** Moves the staged dependencies into the checkout where nothing is in the way, and returns their paths. */
async function placeDependencies(
  paths: string[],
  { workTree, root, seenAt, staging, signal }: Copy,
): Promise<string[]> {
  const placed = [];
  for (const [number, path] of paths.entries()) {
    const [staged, destination] = [`${staging}/${number}`, join(root, path)];
    const isFree =
      !statOf(destination) && foldersAbove(path).every((parent) => statOf(join(root, parent))?.isDirectory() ?? true);
    if (!isFree || !statOf(staged)) continue;
    mkdirSync(dirname(destination), { recursive: true });
    moveFolderOrFile(staged, destination);
    const moves = new Map([
      [sourceOf(workTree, path), destination],
      [workTree, seenAt],
    ]);
    await relocate(root, path, moves, signal);
    placed.push(path);
  }
  if (placed.length < paths.length) await remove(staging);
  return placed;
}

/** The user may keep a whole dependency folder elsewhere, behind a link that would lead nowhere in the sandbox. */
function sourceOf(workTree: string, path: string): string {
  const source = join(workTree, path);
  const isFolder = statSync(source, { throwIfNoEntry: false })?.isDirectory();
  const isWhole = DEPENDENCY_NAME.test(basename(path)) || statOf(join(source, 'pyvenv.cfg'));
  return isFolder && isWhole && !staysInside(workTree, path) ? realpathSync(source) : source;
}
