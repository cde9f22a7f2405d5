// The caches that sessions on one repository hand on: `<repository>/<time>` holds the latest, as hard links to that
// session's own. No command can reach either, and neither is ever changed.

import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { link, mkdir, readlink, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { onDisk } from '../git/paths.ts';
import { MEGABYTE, remove, statOf } from '../git/system/disk.ts';
import { list } from './copy.ts';

const MAX_AGE_MS = 14 * 24 * 60 * 60_000;
const MAX_TOTAL_BYTES = 20_000 * MEGABYTE;
/** A folder that is being made or removed has another kind of name. */
const COMPLETE = /^\d+-(\d+)$/;
const ABANDONED_AFTER_MS = 60 * 60_000;

export class SharedCaches {
  constructor(private readonly folder: string) {}

  /** Replaces what the repository has. With null, it has nothing. */
  async put(repository: string, from: { folder: string; bytes: number } | null): Promise<void> {
    const place = this.placeOf(repository);
    const earlier = completeIn(place);
    if (from) {
      const unfinished = join(place, `new-${randomUUID()}`);
      mkdirSync(place, { recursive: true, mode: 0o700 });
      await linkTree(from.folder, unfinished);
      renameSync(unfinished, join(place, `${Date.now()}-${from.bytes}`));
    }
    for (const name of earlier) await discard(place, name);
  }

  /** False if there are none, or they were replaced meanwhile. */
  async take(repository: string, to: string): Promise<boolean> {
    const place = this.placeOf(repository);
    const name = completeIn(place).at(-1);
    if (!name) return false;
    const isLinked = await linkTree(join(place, name), to).then(
      () => true,
      () => false,
    );
    return isLinked && existsSync(join(place, name));
  }

  /** Removes those that are old, and the oldest while all together are too large. */
  async prune(nowMs = Date.now()): Promise<void> {
    const all = namesIn(this.folder)
      .map((name) => join(this.folder, name))
      .flatMap((place) => namesIn(place).map((name) => ({ place, name, match: COMPLETE.exec(name) })));
    let bytes = 0;
    for (const { place, name, match } of all.sort((one, other) => other.name.localeCompare(one.name))) {
      bytes += Number(match?.[1] ?? 0);
      const isDue = match
        ? bytes > MAX_TOTAL_BYTES || nowMs - Number.parseInt(name, 10) > MAX_AGE_MS
        : nowMs - (statOf(join(place, name))?.ctimeMs ?? nowMs) > ABANDONED_AFTER_MS;
      if (isDue) await discard(place, name);
    }
  }

  private placeOf(repository: string): string {
    return join(this.folder, createHash('sha256').update(repository).digest('hex').slice(0, 32));
  }
}

const namesIn = (folder: string): string[] => (statOf(folder)?.isDirectory() ? readdirSync(folder).sort() : []);
const completeIn = (place: string): string[] => namesIn(place).filter((name) => COMPLETE.test(name));

/** It loses its name first, so that a session which is taking it can tell. */
async function discard(place: string, name: string): Promise<void> {
  const old = join(place, `old-${randomUUID()}`);
  if (!existsSync(join(place, name))) return;
  renameSync(join(place, name), old);
  await remove(old);
}

async function linkTree(from: string, to: string): Promise<void> {
  for (const { path, kind } of await list(from)) {
    const [source, destination] = [onDisk(from, path), onDisk(to, path)];
    if (kind === 'folder') await mkdir(destination, { recursive: true });
    else if (kind === 'link') await symlink(await readlink(source, 'buffer'), destination);
    else await link(source, destination);
  }
}
