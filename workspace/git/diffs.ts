// The change between two trees: as a list, as text for a model, and as a patch for git.

import { type Change, DiffTooLarge, type Patch, type PatchContext } from '../workspace.ts';
import type { GitStore } from './git-store.ts';
import { toText } from './paths.ts';
import { MEGABYTE } from './system/disk.ts';
import { TooMuchOutput } from './system/launcher.ts';
import { decodedDiffs, MAX_COMPARED_BYTES } from './text/decoded-diffs.ts';
import { isNotebookPath } from './text/notebook.ts';
import { withVisibleNul } from './text/text.ts';
import { type Difference, differences, diffTrees, FILE, LINK } from './trees.ts';

const MAX_PATCH_BYTES = MEGABYTE;
const CONTEXT_FLAGS: Record<PatchContext, string> = {
  function: '--function-context',
  file: '--unified=200',
  near: '--unified=25',
};
const HEADER_LINE = /^(diff --git|(old|new|new file|deleted file) mode|rename (from|to)) /;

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
  context?: PatchContext,
): Promise<Patch[]> {
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.bigFileThreshold',
    GIT_CONFIG_VALUE_0: String(MAX_COMPARED_BYTES),
  };
  const [changes, sections] = await Promise.all([
    differences(store, from, to, true),
    diffTrees(store, from, to, ['-M', '--patch', ...(context ? [CONTEXT_FLAGS[context]] : [])], {
      env,
      maxBytes: maxMegabytes * MEGABYTE,
    }).then(splitPatch, (error) => {
      if (error instanceof TooMuchOutput) return splitPatch(error.head).slice(0, -1);
      throw error;
    }),
  ]);
  let next = 0;
  const patches = changes.map((change) => {
    // Git shows a file that became a link, or the reverse, as a deletion and an addition.
    const { before, after } = change;
    const count = before && after && (before.mode === LINK) !== (after.mode === LINK) ? 2 : 1;
    const own = sections.slice(next, next + count);
    next += count;
    return { change, bytes: own.length === count ? Buffer.concat(own) : null };
  });
  const decoded = await decodedDiffs(
    store,
    patches.flatMap(({ change, bytes }) => (bytes && needsDecoding(change, bytes) ? change : [])),
  );
  return patches.map(({ change, bytes }): Patch => {
    const described = { ...toChange(change), modes: modesOf(change), patch: null };
    const own = decoded.get(change);
    if (own?.kind === 'binary') return { ...described, binary: { encoding: own.encoding } };
    if (!bytes || own?.kind === 'too_large') return described;
    const patch = own ? Buffer.from(headerOf(bytes) + own.hunks) : bytes;
    return patch.length > MAX_PATCH_BYTES ? described : { ...described, patch: withVisibleNul(patch.toString()) };
  });
}

function needsDecoding({ path, before, after }: Difference, patch: Buffer): boolean {
  return before?.id !== after?.id && (isNotebookPath(path) || patch.includes('\nBinary files '));
}

function headerOf(patch: Buffer): string {
  const lines = patch.toString().split('\n');
  return `${lines.filter((line) => HEADER_LINE.test(line)).join('\n')}\n`;
}

function modesOf({ before, after }: Difference): Patch['modes'] {
  return after && after.mode !== (before?.mode ?? FILE) ? { before: before?.mode, after: after.mode } : undefined;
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
