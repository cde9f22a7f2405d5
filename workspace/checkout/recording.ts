// Records the files of a checkout in the store. It must run inside `withSafeCheckout`.

import { chmodSync } from 'node:fs';
import type { Limits } from '../../protocol/api/config.ts';
import type { RawPath } from '../../protocol/repository/git.ts';
import { sizeExcessText } from '../../protocol/text/repository/failures.ts';
import { pathListText } from '../../protocol/text/repository/paths.ts';
import { ToolError } from '../../service/errors.ts';
import { onDisk, splitRecords, toPathList } from '../git/paths.ts';
import { createYielder, isStorable, MEGABYTE, statsBelow, waitForAll } from '../git/system/disk.ts';
import { excessOf } from '../git/system/limits.ts';
import { addFiles, differences, editIndex, removals, writeTree } from '../git/trees.ts';
import { type CheckoutFiles, gitIn, IGNORE_FILE, listUntracked } from './checkout-files.ts';

interface Recording {
  /** The tree that the index holds, if that is known. */
  indexed: string | null;
  /** Its files count even if they are ignored. */
  startTree: string;
  limits: Limits;
  /** The only file that can have changed. The index has it already. */
  only?: RawPath;
}

/** Brings the index up to date with the checkout, and gives its tree. Throws `ToolError` past a limit. */
export async function record(files: CheckoutFiles, { indexed, startTree, limits, only }: Recording): Promise<string> {
  const { store, root } = files;
  const index = { index: files.index, workTree: root };
  const last = indexed ?? (await writeTree(store, index));
  const [touched, untracked, sinceStart] = await waitForAll(
    only ? [only] : gitIn(files, ['diff-files', '-z', '--name-only']).then(splitRecords),
    only ? [] : listUntracked(files, '--exclude-standard'),
    differences(store, startTree, last),
  );
  const stat = statsBelow(root);
  const broughtBack = sinceStart.flatMap(({ path, after }) => (!after && isStorable(stat(path)) ? path : []));
  const paths = [...new Set([...touched, ...untracked, ...broughtBack])];
  if (!paths.length) return last;

  const isNew = new Set([...untracked, ...sinceStart.flatMap(({ path, before }) => (before ? [] : path))]);
  for (const path of broughtBack) isNew.delete(path);
  // A stray file that an earlier snapshot included is dropped once the role ignores it.
  const ignoring = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
  const ignored = paths.some((path) => IGNORE_FILE.test(path)) ? splitRecords(await gitIn(files, ignoring)) : [];
  const gone = new Set(ignored.filter((path) => isNew.has(path)));

  const present: RawPath[] = [];
  const huge: RawPath[] = [];
  const yieldSometimes = createYielder();
  let bytes = 0;
  for (const path of paths) {
    await yieldSometimes();
    const stats = stat(path);
    if (!stats || !isStorable(stats) || gone.has(path)) {
      gone.add(path);
      continue;
    }
    if (stats.isFile() && !(stats.mode & 0o400)) chmodSync(onDisk(root, path), stats.mode | 0o600);
    if (isNew.has(path) && stats.size > limits.untrackedFileMegabytes * MEGABYTE) huge.push(path);
    present.push(path);
    bytes += stats.size;
  }
  const sizeExcess = excessOf(limits, isNew.size, bytes);
  const excess = huge.length
    ? `new files over ${limits.untrackedFileMegabytes} MB (limits.untrackedFileMegabytes in config.json): ${pathListText(toPathList(huge))}`
    : sizeExcess && sizeExcessText(sizeExcess);
  if (excess)
    throw new ToolError(
      `The change cannot be recorded, since it has ${excess}. Delete what is not source, or add it to .gitignore.`,
    );

  await editIndex(store, index, removals([...gone]));
  await addFiles(store, present, index);
  return writeTree(store, index);
}
