// Whether anything in the user's working tree has changed between two looks. It reads names and times, and no content.
import { createHash } from 'node:crypto';
import { lstat } from 'node:fs/promises';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { PathList } from '../../protocol/repository/paths.ts';
import { onDisk, splitRecords, toPathList } from './paths.ts';
import { usersGit } from './repository.ts';

const FILES_AT_ONCE = 256;

export interface TreeMark {
  /** Of every file's name and time of change. */
  digest: string;
  latestChangeMs: number;
}

/** Undefined if there is no working tree to look at. `changed` cannot name a file that is gone. */
export async function lookAtWorkingTree(
  { origin: { workTree } }: Baseline,
  earlier?: TreeMark,
): Promise<{ mark: TreeMark; changed?: PathList } | undefined> {
  if (!workTree) return undefined;
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  // A folder that has been moved away must not stop the session, which has its own copy.
  const listed = await usersGit(args, { cwd: workTree }).catch(() => undefined);
  if (!listed) return undefined;

  const paths = [...new Set(splitRecords(listed))].sort();
  const [hash, newer] = [createHash('sha256'), [] as string[]];
  let latestChangeMs = 0;
  for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
    const batch = paths.slice(start, start + FILES_AT_ONCE);
    const stats = await Promise.all(batch.map((path) => lstat(onDisk(workTree, path)).catch(() => undefined)));
    for (const [at, path] of batch.entries()) {
      const changeMs = stats[at]?.ctimeMs;
      if (changeMs === undefined) continue;
      hash.update(`${path}\0${changeMs} ${stats[at]?.size}\0`);
      latestChangeMs = Math.max(latestChangeMs, changeMs);
      if (earlier && changeMs > earlier.latestChangeMs) newer.push(path);
    }
  }
  const mark = { digest: hash.digest('hex'), latestChangeMs };
  return earlier && earlier.digest !== mark.digest ? { mark, changed: toPathList(newer) } : { mark };
}
