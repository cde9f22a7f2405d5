import { chmodSync, readdirSync, type Stats } from 'node:fs';
import type { RawPath } from '../../../protocol/repository/git.ts';
import { onDisk } from '../paths.ts';
import { createYielder, statsBelow } from './disk.ts';

/** Visits a folder before its contents, and enters it only if `visit` says so. */
export async function walk(
  root: string,
  paths: RawPath[],
  visit: (path: RawPath, stats: Stats) => boolean,
): Promise<void> {
  const stat = statsBelow(root);
  const yieldSometimes = createYielder();
  const waiting = [...new Set(paths)];
  for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
    await yieldSometimes();
    const stats = stat(path);
    if (!stats || !visit(path, stats) || !stats.isDirectory()) continue;
    if ((stats.mode & 0o700) !== 0o700) chmodSync(onDisk(root, path), stats.mode | 0o700);
    for (const name of readdirSync(onDisk(root, path), 'latin1')) waiting.push(`${path}/${name}`);
  }
}
