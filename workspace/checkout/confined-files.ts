// Opens and replaces the files that a model names. The checkout's services are paused meanwhile, so a checked
// path stays true.
import { randomBytes } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ToolError } from '../../service/errors.ts';
import type { Place } from './confined-paths.ts';

export const LARGEST_EDITED_BYTES = 10 * 1024 * 1024;

/** How much of a file is read to detect its type. */
const HEAD_BYTES = 4096;

export async function withFile<T>(place: Place, use: (file: FileHandle, size: number) => Promise<T>): Promise<T> {
  expectRegular(place, await lstat(place.real));
  const file = await open(place.real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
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
  await mkdir(dirname(place.real), { recursive: true });
  const temporary = join(dirname(place.real), `.hubo-${randomBytes(8).toString('hex')}`);
  const file = await open(temporary, 'wx');
  try {
    await file.writeFile(bytes);
    if (old) await file.chmod(old.mode & 0o777);
    await rename(temporary, place.real);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}

export function expectRegular({ name }: Place, stats: Stats): void {
  if (stats.isDirectory()) throw new ToolError(`${name} is a folder. Name a file.`);
  if (!stats.isFile()) throw new ToolError(`${name} is a FIFO, socket or device. Only regular files can be used.`);
}
