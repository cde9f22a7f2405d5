// A copy of a cache, which can be made exact again at the cost of only what has changed in it.

import { constants, lstatSync, mkdirSync, readlinkSync, type Stats, symlinkSync, utimesSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import type { RawPath } from '../../protocol/repository/git.ts';
import { onDisk, toRaw } from '../git/paths.ts';
import { isStorable, removeBelow } from '../git/system/disk.ts';
import { walk } from '../git/system/walk.ts';

export interface Listed {
  /** From the cache's top, which is ''. */
  path: RawPath;
  kind: 'folder' | 'file' | 'link';
  bytes: number;
  mtimeMs: number;
}

/** All that is at or below `top`, each folder before its contents. */
export async function list(top: string): Promise<Listed[]> {
  const listing: Listed[] = [];
  await walkFrom(top, (path, stats) => {
    const kind = stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'link';
    if (kind === 'folder' || isStorable(stats))
      listing.push({ path, kind, bytes: kind === 'file' ? stats.size : 0, mtimeMs: stats.mtimeMs });
    return true;
  });
  return listing;
}

export class CacheCopy {
  /** For each path, a stamp that any write changes. */
  private stamps = new Map<RawPath, string>();

  /** `top` is where the copy lies while no command can reach it. */
  constructor(
    private readonly source: string,
    readonly top: string,
  ) {}

  /** Makes it hold just the listed files of the source. `timeOf` gives a file's time, or undefined for the present. */
  async update(listing: Listed[], timeOf: (file: Listed) => number | undefined, signal: AbortSignal): Promise<void> {
    const missing = new Map(listing.map((entry) => [entry.path, entry]));
    const stamps = new Map<RawPath, string>();
    const strays: RawPath[] = [];
    await walkFrom(this.top, (path, stats) => {
      const isIntact = this.stamps.get(path) === stampOf(stats) && missing.delete(path);
      if (isIntact) stamps.set(path, stampOf(stats));
      else strays.push(toRaw(basename(this.top)) + (path && `/${path}`));
      return isIntact;
    });
    this.stamps = stamps;
    await removeBelow(dirname(this.top), strays);

    mkdirSync(dirname(this.top), { recursive: true });
    for (const entry of missing.values()) {
      signal.throwIfAborted();
      const at = (top: string): Buffer => (entry.path ? onDisk(top, entry.path) : Buffer.from(top));
      if (entry.kind === 'folder') mkdirSync(at(this.top));
      else if (entry.kind === 'link') symlinkSync(readlinkSync(at(this.source), 'buffer'), at(this.top));
      else {
        await copyFile(at(this.source), at(this.top), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
        const timeMs = timeOf(entry);
        if (timeMs !== undefined) utimesSync(at(this.top), timeMs / 1000, timeMs / 1000);
      }
      stamps.set(entry.path, stampOf(lstatSync(at(this.top))));
    }
  }

  /** Whether no command has written to it since it was moved to `top`. */
  async isUntouchedAt(top: string): Promise<boolean> {
    let [intact, touched] = [0, 0];
    await walkFrom(top, (path, stats) => {
      if (this.stamps.get(path) === stampOf(stats)) intact += 1;
      else touched += 1;
      return !touched;
    });
    return !touched && intact === this.stamps.size;
  }
}

function stampOf(stats: Stats): string {
  return stats.isDirectory() ? 'folder' : `${stats.ino} ${stats.ctimeMs}`;
}

function walkFrom(top: string, visit: (path: RawPath, stats: Stats) => boolean): Promise<void> {
  const name = toRaw(basename(top));
  return walk(dirname(top), [name], (path, stats) => visit(path.slice(name.length + 1), stats));
}
