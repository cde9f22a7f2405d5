// Opens and replaces the files that a model names.
import { randomBytes } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, readlink, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { ToolError } from '../../service/errors.ts';
import type { Place } from './confined-paths.ts';

export const LARGEST_EDITED_BYTES = 10 * 1024 * 1024;

/** How much of a file is read to detect its type. */
const HEAD_BYTES = 4096;

export async function withFile<T>(place: Place, use: (file: FileHandle, size: number) => Promise<T>): Promise<T> {
  expectRegular(place, await lstat(place.real));
  // The flags keep a link or a FIFO that has just taken the file's place from being followed, or from blocking.
  const file = await open(place.real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    await expectOpenedAt(file, place.real);
    return await use(file, (await file.stat()).size);
  } finally {
    await file.close();
  }
}

export async function headOf(file: FileHandle): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);
  return buffer.subarray(0, bytesRead);
}

/** No one ever sees half a file, and a hard link to the old one keeps its content. The mode is kept. */
export async function replaceFile(place: Place, bytes: Uint8Array): Promise<void> {
  const old = await lstat(place.real).catch(() => null);
  if (old) expectRegular(place, old);
  await inFolder(dirname(place.real), async (folder) => {
    const temporary = join(folder, `.hubo-${randomBytes(8).toString('hex')}`);
    const file = await open(temporary, 'wx');
    try {
      await file.writeFile(bytes);
      if (old) await file.chmod(old.mode & 0o777);
      await rename(temporary, join(folder, basename(place.real)));
    } catch (error) {
      await rm(temporary, { force: true });
      throw error;
    } finally {
      await file.close();
    }
  });
}

/** Makes the folder if need be, and gives `use` a name for it that stays true if a link takes its place. */
async function inFolder(real: string, use: (folder: string) => Promise<unknown>): Promise<void> {
  const isMissing = !(await lstat(real).catch(() => null));
  if (isMissing) await inFolder(dirname(real), (parent) => mkdir(join(parent, basename(real))));
  const folder = await open(real, constants.O_RDONLY | constants.O_DIRECTORY);
  try {
    await expectOpenedAt(folder, real);
    await use(procPathOf(folder) ?? real);
  } finally {
    await folder.close();
  }
}

/** A service runs on between commands, and can put a link in a folder's place after the path was checked. */
async function expectOpenedAt(file: FileHandle, real: string): Promise<void> {
  const procPath = procPathOf(file);
  if (procPath && (await readlink(procPath)) !== real)
    throw new ToolError('The path changed while it was in use. Try again.');
}

/** Only Linux has a name for an open file. */
function procPathOf({ fd }: FileHandle): string | undefined {
  return process.platform === 'linux' ? `/proc/self/fd/${fd}` : undefined;
}

export function expectRegular({ name }: Place, stats: Stats): void {
  if (stats.isDirectory()) throw new ToolError(`${name} is a folder. Name a file.`);
  if (!stats.isFile()) throw new ToolError(`${name} is a FIFO, socket or device. Only regular files can be used.`);
}
