// Merges a session's change into the user's working tree: all of it, or none.

import { Mutex } from 'async-mutex';
import type { Baseline, Origin } from '../../protocol/repository/baseline.ts';
import type { RawPath, TreeEntry } from '../../protocol/repository/git.ts';
import type { ApplyPlan, PlannedFile } from '../../protocol/repository/plans.ts';
import type { GitStore } from '../git/git-store.ts';
import { mergeFile } from '../git/merge.ts';
import { toPathList } from '../git/paths.ts';
import { complaintOf } from '../git/repository.ts';
import { isShortage } from '../git/system/disk.ts';
import { type Difference, differences, readBlob, reversed, sameEntry, writeBlob } from '../git/trees.ts';
import type { Conflict } from '../workspace.ts';
import { obstacleToApply } from './destination.ts';
import { ChangedMeanwhile, obstructed, readEntries, UsersFiles } from './users-files.ts';

/** `isAsked`: the user has asked for it after the session's end, and so means the branch that they are on now. */
export function planApply(
  store: GitStore,
  baseline: Baseline,
  snapshot: string,
  isAsked: boolean,
): Promise<ApplyPlan | Conflict> {
  const { origin, startTree } = baseline;
  return inWorkTree(store, origin, isAsked, async (root) => {
    const undone = await undoneStarts(store, root, baseline);
    const trees = [...undone, ...origin.unapplied, startTree, snapshot];
    const steps = new Map<RawPath, Difference[]>();
    for (const [index, tree] of trees.slice(1).entries()) {
      for (const step of await differences(store, trees[index] ?? tree, tree))
        steps.set(step.path, [...(steps.get(step.path) ?? []), step]);
    }
    const present = await readEntries(store, root, [...steps.keys()]);
    const files: PlannedFile[] = [];
    const conflicts: RawPath[] = [];
    for (const [path, ofFile] of steps) {
      const before = present.get(path) ?? null;
      const after = await replay(store, before, ofFile);
      if (after === 'conflict') conflicts.push(path);
      else if (!sameEntry(before, after)) {
        const isMerged = after && after.id !== ofFile.at(-1)?.after?.id;
        files.push({
          path,
          before,
          after,
          ...(isMerged && { merged: (await readBlob(store, after.id)).toString('base64') }),
        });
      }
    }
    conflicts.push(...obstructed(root, files));
    return conflicts.length
      ? conflictIn(conflicts)
      : { files, isAsked, ...(undone.length > 0 && { restoresEarlier: true }) };
  });
}

export async function treeBeforeUndone(store: GitStore, baseline: Baseline): Promise<string | undefined> {
  if (!baseline.origin.applied?.length) return undefined;
  const starts = await inWorkTree(store, baseline.origin, true, (root) => undoneStarts(store, root, baseline));
  return 'conflict' in starts ? undefined : starts[0];
}

/** The starts of the earlier sessions whose changes were applied, and that the user has undone since. */
async function undoneStarts(store: GitStore, root: string, { origin, startTree }: Baseline): Promise<string[]> {
  const { applied = [], unapplied } = origin;
  for (const [index, start] of applied.entries()) {
    if (await isUndone(store, root, await differences(store, start, unapplied[0] ?? startTree)))
      return applied.slice(index);
  }
  return [];
}

/**
 * Whether some file is without its change, and none still holds it. A file whose lines the user has edited tells
 * nothing. Undoing with git may leave new files behind, so those hold the change only if it has no others.
 */
async function isUndone(store: GitStore, root: string, changes: Difference[]): Promise<boolean> {
  const hasOnlyNewFiles = changes.every(({ before }) => !before);
  const present = await readEntries(
    store,
    root,
    changes.map(({ path }) => path),
  );
  let isSomeUndone = false;
  for (const { path, before, after } of changes) {
    const current = present.get(path) ?? null;
    const merged = await mergeFile(store, current, before, after);
    if (merged === 'conflict') continue;
    if (!sameEntry(merged, current)) isSomeUndone = true;
    else if (before || hasOnlyNewFiles) return false;
  }
  return isSomeUndone;
}

/** Tries each session's change in order first, since the user may have applied one whose lines a later one changed. */
async function replay(
  store: GitStore,
  current: TreeEntry | null,
  steps: Difference[],
): Promise<TreeEntry | null | 'conflict'> {
  let merged: TreeEntry | null | 'conflict' = current;
  for (const { before, after } of steps)
    if (merged !== 'conflict') merged = await mergeFile(store, merged, before, after);
  if (merged !== 'conflict' || steps.length === 1) return merged;
  return mergeFile(store, current, steps[0]?.before ?? null, steps.at(-1)?.after ?? null);
}

// Two sessions may be applying to one working tree, and each must see what the other wrote.
const applying = new Map<string | null, Mutex>();

export async function apply(
  store: GitStore,
  { origin }: Baseline,
  sessionId: string,
  plan: ApplyPlan,
): Promise<Conflict | null> {
  const lock = applying.get(origin.workTree) ?? new Mutex();
  applying.set(origin.workTree, lock);
  try {
    return await lock.runExclusive(() =>
      inWorkTree(store, origin, plan.isAsked ?? false, (root) => carryOut(store, root, `.hubo-${sessionId}.tmp`, plan)),
    );
  } finally {
    if (!lock.isLocked()) applying.delete(origin.workTree);
  }
}

async function carryOut(
  store: GitStore,
  root: string,
  temporaryName: string,
  { files }: ApplyPlan,
): Promise<Conflict | null> {
  // A store that was rebuilt since the plan was made has none of its merges.
  for (const { merged } of files) if (merged !== undefined) await writeBlob(store, Buffer.from(merged, 'base64'));
  const writer = new UsersFiles(store, root, temporaryName);
  const paths = files.map(({ path }) => path);
  const present = await writer.read(paths);
  writer.removeLeftovers(paths);

  const done: PlannedFile[] = [];
  const pending: PlannedFile[] = [];
  const conflicts: RawPath[] = [];
  for (const file of files) {
    const before = present.get(file.path) ?? null;
    const after = await mergeFile(store, before, file.before, file.after);
    if (after === 'conflict') conflicts.push(file.path);
    else if (sameEntry(before, file.after)) done.push(file);
    else if (!sameEntry(before, after)) pending.push({ path: file.path, before, after });
  }
  conflicts.push(...obstructed(root, pending));

  const undo = async () => {
    const now = await writer.read(paths);
    await writer.write(
      reversed([...done, ...pending].filter(({ path, after }) => sameEntry(now.get(path) ?? null, after))),
    );
  };
  if (conflicts.length) {
    await undo();
    return conflictIn(conflicts);
  }
  try {
    await writer.write(pending);
    return null;
  } catch (error) {
    await undo();
    if (error instanceof ChangedMeanwhile) return conflictIn([error.path]);
    throw error;
  }
}

async function inWorkTree<T>(
  store: GitStore,
  origin: Origin,
  isAsked: boolean,
  work: (root: string) => Promise<T>,
): Promise<T | Conflict> {
  if (!origin.workTree) return { conflict: { kind: 'no_working_tree' } };
  try {
    const conflict = await obstacleToApply(store, origin, origin.workTree, isAsked);
    return conflict ? { conflict } : await work(origin.workTree);
  } catch (error) {
    const isFileError = error instanceof Error && 'syscall' in error && !isShortage(error);
    return { conflict: { kind: 'write_failed', complaint: isFileError ? error.message : complaintOf(error) } };
  }
}

function conflictIn(paths: RawPath[]): Conflict {
  return { conflict: { kind: 'conflicting_files', paths: toPathList([...new Set(paths)]) } };
}
