// Keeps the file tools inside the checkout. They run outside the sandbox, so this is their only confinement.

import { lstat, readdir, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { distance } from 'fastest-levenshtein';
import { FIXED_PATHS, type SandboxPaths } from '../../sandbox/sandbox.ts';
import { ToolError } from '../../service/errors.ts';

export interface Place {
  /** Absolute, with links resolved. */
  real: string;
  /** What to call it: relative to the checkout, or absolute in the temporary folder. */
  name: string;
  inCheckout: boolean;
}

const SIMILAR_NAMES = 3;

const FILE_PROBLEMS: Record<string, string> = {
  EACCES: 'permission is denied. Change its mode with bash',
  EPERM: 'permission is denied. Change its mode with bash',
  EEXIST: 'a part of that path is a file, not a folder',
  ENOTDIR: 'a part of that path is a file, not a folder',
  EISDIR: 'it is a folder. Name a file',
  ELOOP: 'its symbolic links form a loop',
  ENAMETOOLONG: 'the name is too long',
  ENOENT: 'it does not exist',
  ERR_INVALID_ARG_VALUE: 'a path cannot hold a NUL character',
};

/** Something that exists in the checkout or its temporary folder. */
export async function existingPlace(path: string, { root, temp }: Pick<SandboxPaths, 'root' | 'temp'>): Promise<Place> {
  const { real, exists } = await follow(absolute(root, path), path);
  const inCheckout = contains(root, real);
  if (!inCheckout && !contains(await realpath(temp).catch(() => temp), real)) throw outside(path);
  if (!exists) throw new ToolError(`${path} does not exist. ${await suggestion(real, root)}`);
  return { real, name: inCheckout ? relative(root, real) || '.' : real, inCheckout };
}

/** Where a file may be written, whether or not it exists. */
export async function writablePlace(path: string, { root }: Pick<SandboxPaths, 'root'>): Promise<Place> {
  const { real } = await follow(absolute(root, path), path);
  if (!contains(root, real)) throw outside(path);
  const name = relative(root, real) || '.';
  // Some file systems ignore case.
  if (name.toLowerCase().split(sep).includes('.git')) {
    throw new ToolError(`${path} is in .git, which is not part of the change. Write only the project's files.`);
  }
  return { real, name, inCheckout: true };
}

/** Turns a file error that the model can fix into a `ToolError`. Any other, such as a full disk, is rethrown. */
export async function explainingFailures<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const problem = FILE_PROBLEMS[(error as NodeJS.ErrnoException).code ?? ''];
    throw problem ? new ToolError(`Cannot use ${path}: ${problem}.`) : error;
  }
}

/** Resolves the links in as much of the path as exists. */
async function follow(absolute: string, asked: string): Promise<{ real: string; exists: boolean }> {
  try {
    return { real: await realpath(absolute), exists: true };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    if (await lstat(absolute).catch(() => null)) {
      throw new ToolError(`${asked} leads through a symbolic link whose target does not exist. Use the real path.`);
    }
    const parent = await follow(dirname(absolute), asked);
    return { real: join(parent.real, basename(absolute)), exists: false };
  }
}

function contains(folder: string, path: string): boolean {
  const below = relative(folder, path);
  return below.split(sep)[0] !== '..' && !isAbsolute(below);
}

function outside(path: string): ToolError {
  return new ToolError(`${path} is outside the checkout. Use a path relative to its root.`);
}

async function suggestion(missing: string, root: string): Promise<string> {
  const folder = dirname(missing);
  const wanted = basename(missing).toLowerCase();
  const names = contains(root, folder) ? await readdir(folder).catch(() => []) : [];
  const similar = names
    .map((name) => ({ name, edits: distance(name.toLowerCase(), wanted) }))
    .filter(({ name, edits }) => edits <= wanted.length / 3 || name.toLowerCase().startsWith(wanted))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, SIMILAR_NAMES)
    .map(({ name }) => relative(root, join(folder, name)));
  return similar.length > 0 ? `Similar names: ${similar.join(', ')}` : 'Find it with glob.';
}

/** A role may name a file as a command's output did, by the checkout's fixed path. */
function absolute(root: string, path: string): string {
  const whole = resolve(root, path);
  return contains(FIXED_PATHS.root, whole) && !contains(root, whole)
    ? join(root, relative(FIXED_PATHS.root, whole))
    : whole;
}
