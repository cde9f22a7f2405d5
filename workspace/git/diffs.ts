// The change between two trees: as a list, as text for a model, and as a patch for git.

import { type Change, DiffTooLarge } from '../workspace.ts';
import { MEGABYTE } from './disk.ts';
import type { GitStore } from './git-store.ts';
import { TooMuchOutput } from './launcher.ts';
import { toText } from './paths.ts';
import { type Difference, differences, diffTrees, LINK } from './trees.ts';

/** Git treats a larger file as binary, and so does not load it. */
const MAX_COMPARED_FILE = '8m';
const MAX_PATCH_BYTES = MEGABYTE;

export async function listChanges(store: GitStore, from: string, to: string): Promise<Change[]> {
  return (await differences(store, from, to, true)).map(toChange);
}

/** The old and new paths of these changes, each once. */
export function touchedPaths(changes: Pick<Change, 'path' | 'oldPath'>[]): string[] {
  return [...new Set(changes.flatMap(({ oldPath, path }) => [oldPath, path]))];
}

function toChange({ path, oldPath, before, after }: Difference): Change {
  const status = !before ? 'added' : !after ? 'deleted' : path === oldPath ? 'modified' : 'renamed';
  return { path: toText(path), oldPath: toText(oldPath), status };
}

export async function listPatches(
  store: GitStore,
  from: string,
  to: string,
  maxMegabytes: number,
): Promise<(Change & { patch: string | null })[]> {
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.bigFileThreshold',
    GIT_CONFIG_VALUE_0: MAX_COMPARED_FILE,
  };
  const [changes, sections] = await Promise.all([
    differences(store, from, to, true),
    diffTrees(store, from, to, ['-M', '--patch'], { env, maxBytes: maxMegabytes * MEGABYTE }).then(
      splitPatch,
      (error) => {
        if (error instanceof TooMuchOutput) return splitPatch(error.head).slice(0, -1);
        throw error;
      },
    ),
  ]);
  let next = 0;
  return changes.map((change) => {
    // Git shows a file that became a link, or the reverse, as a deletion and an addition.
    const { before, after } = change;
    const count = before && after && (before.mode === LINK) !== (after.mode === LINK) ? 2 : 1;
    const own = sections.slice(next, next + count);
    next += count;
    const patch = Buffer.concat(own);
    const isShown = own.length === count && patch.length <= MAX_PATCH_BYTES && !patch.includes('\nBinary files ');
    return { ...toChange(change), patch: isShown ? patch.toString() : null };
  });
}

/** Every line of content has a prefix, and git quotes a name with a line break, so no file can forge a header. */
function splitPatch(patch: Buffer): Buffer[] {
  const sections = [];
  for (let start = 0; start < patch.length; ) {
    const end = patch.indexOf('\ndiff --git ', start) + 1 || patch.length;
    sections.push(patch.subarray(start, end));
    start = end;
  }
  return sections;
}

export async function exactDiff(store: GitStore, from: string, to: string, maxMegabytes: number): Promise<Buffer> {
  try {
    return await diffTrees(store, from, to, ['-M', '--binary', '--full-index'], { maxBytes: maxMegabytes * MEGABYTE });
  } catch (error) {
    if (!(error instanceof TooMuchOutput)) throw error;
    throw new DiffTooLarge({ kind: 'diff_too_large', maxMegabytes });
  }
}
