import { mkdir, writeFile } from 'node:fs/promises';
import type { TreeEntry } from '../../protocol/repository/git.ts';
import type { GitStore } from './git-store.ts';
import { orNull } from './repository.ts';
import { waitForAll } from './system/disk.ts';
import { LINK, readBlobs, sameEntry, writeBlob } from './trees.ts';

/** A three-way merge: applies the change from `before` to `after` to `current`. Null is a file that does not exist. */
export async function mergeFile(
  store: GitStore,
  current: TreeEntry | null,
  before: TreeEntry | null,
  after: TreeEntry | null,
): Promise<TreeEntry | null | 'conflict'> {
  if (sameEntry(before, after) || sameEntry(current, after)) return current;
  if (sameEntry(current, before)) return after;
  if (!current || !before || [current, before, after].some((entry) => entry?.mode === LINK)) return 'conflict';
  const mode = after && after.mode !== before.mode ? after.mode : current.mode;
  if (current.id === before.id) return after && { mode, id: after.id };
  if (after && [before.id, current.id].includes(after.id)) return { mode, id: current.id };

  const blobs = await readBlobs(store, [current.id, before.id, ...(after ? [after.id] : [])]);
  const [mine = '', old = '', changed = ''] = blobs.map((blob) => blob.toString('latin1'));
  // A session that began at a commit has git's line ends, where the working tree may have CRLF.
  const isConverted = mine.includes('\r\n') && !/(?<!\r)\n|\0/.test(mine) && !old.includes('\r\n');
  const adapt = (text: string) => (isConverted ? text.replace(/(?<!\r)\n/g, '\r\n') : text);
  if (!after) return mine === adapt(old) ? null : 'conflict';
  const merged = await mergeText(store, [mine, adapt(old), adapt(changed)]);
  return merged ? { mode, id: await writeBlob(store, merged) } : 'conflict';
}

function mergeText(store: GitStore, versions: string[]): Promise<Buffer | null> {
  return store.withTemporary(async (folder) => {
    await mkdir(folder);
    const files = versions.map((_, index) => `${folder}/${index}`);
    await waitForAll(...files.map((file, index) => writeFile(file, versions[index] ?? '', 'latin1')));
    // The exit code counts the conflicts, up to 127.
    return store
      .git(['merge-file', '--stdout', '--quiet', ...files])
      .catch((error) => (error.exitCode > 0 && !error.stderr ? null : orNull(error)));
  });
}
