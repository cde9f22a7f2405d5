// Merges a session's change into the user's working tree: all of it, or none.
import * as fs from 'node:fs';
import { open, rename, rm, symlink } from 'node:fs/promises';
import { isShortage, isStorable, statOf, statsBelow } from './disk.ts';
import { mergeFile } from './merge.ts';
import { nameSome, onDisk, parentsOf, type RawPath } from './paths.ts';
import { complaintOf } from './repository.ts';
import type { Store } from './store.ts';
import {
  addFiles,
  type Difference,
  differences,
  type Edit,
  type Entry,
  EXECUTABLE,
  LINK,
  listTree,
  readBlob,
  sameEntry,
  writeBlob,
  writeTree,
} from './trees.ts';
import type { ApplyPlan, Baseline, Conflict, PlannedFile } from './workspace.ts';

export async function planApply(
  store: Store,
  { origin, startTree }: Baseline,
  snapshot: string,
): Promise<ApplyPlan | Conflict> {
  const trees = [...origin.unapplied, startTree, snapshot];
  const steps = new Map<RawPath, Difference[]>();
  for (const [index, tree] of trees.slice(1).entries()) {
    for (const step of await differences(store, trees[index] ?? tree, tree))
      steps.set(step.path, [...(steps.get(step.path) ?? []), step]);
  }
  return inWorkTree(origin.workTree, async (root) => {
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
    return conflicts.length ? conflictIn(conflicts) : { files };
  });
}

/** Session by session first: the user may since have applied an earlier one, whose lines a later one changed again. */
async function replay(store: Store, current: Entry | null, steps: Difference[]): Promise<Entry | null | 'conflict'> {
  let merged: Entry | null | 'conflict' = current;
  for (const { before, after } of steps)
    if (merged !== 'conflict') merged = await mergeFile(store, merged, before, after);
  if (merged !== 'conflict' || steps.length === 1) return merged;
  return mergeFile(store, current, steps[0]?.before ?? null, steps.at(-1)?.after ?? null);
}

export function apply(
  store: Store,
  { origin }: Baseline,
  sessionId: string,
  { files }: ApplyPlan,
): Promise<Conflict | null> {
  return inWorkTree(origin.workTree, async (root) => {
    // A store that was rebuilt since the plan was made has none of its merges.
    for (const { merged } of files) if (merged !== undefined) await writeBlob(store, Buffer.from(merged, 'base64'));
    const temporary = `.hubo-${sessionId}.tmp`;
    const standing = async () => {
      const present = await readEntries(
        store,
        root,
        files.map(({ path }) => path),
      );
      const at = (side: 'before' | 'after') =>
        files.filter((file) => sameEntry(present.get(file.path) ?? null, file[side]));
      return { pending: at('before'), done: at('after') };
    };
    const undo = async () =>
      writeEntries(
        store,
        root,
        temporary,
        (await standing()).done.map(({ path, before }) => ({ path, after: before })),
      );

    const { pending, done } = await standing();
    const expected = new Set([...pending, ...done]);
    const conflicts = [...files.flatMap((file) => (expected.has(file) ? [] : file.path)), ...obstructed(root, pending)];
    try {
      if (!conflicts.length) await writeEntries(store, root, temporary, pending);
    } catch (error) {
      await undo();
      throw error;
    }
    if (!conflicts.length) return null;
    await undo();
    return conflictIn(conflicts);
  });
}

async function inWorkTree<T>(root: string | null, work: (root: string) => Promise<T>): Promise<T | Conflict> {
  if (!root) return { conflict: 'The session has no working tree to apply the change to. Fetch its diff instead.' };
  if (!statOf(`${root}/.git`))
    return { conflict: `The change was not applied, since ${root} is no longer a git repository.` };
  try {
    return await work(root);
  } catch (error) {
    const isRefusal = error instanceof Error && 'syscall' in error && !isShortage(error);
    return {
      conflict: `The change was not applied, and no file was changed: ${isRefusal ? error.message : complaintOf(error)}.`,
    };
  }
}

function conflictIn(paths: RawPath[]): Conflict {
  return {
    conflict: `The change was not applied, since it conflicts with the working tree in: ${nameSome([...new Set(paths)])}. No file was changed.`,
  };
}

/** Stores the files that are at these paths now, ignored ones too. */
function readEntries(store: Store, root: string, paths: RawPath[]): Promise<Map<RawPath, Entry>> {
  const stat = statsBelow(root);
  return store.withTemporary(async (index) => {
    await addFiles(
      store,
      paths.filter((path) => isStorable(stat(path))),
      { index, workTree: root },
    );
    const files = await listTree(store, await writeTree(store, { index }));
    return new Map(files.map(({ path, mode, id }) => [path, { mode, id }]));
  });
}

/** The files that cannot be written because a folder is in their place, or a file or link in that of their folder. */
function obstructed(root: string, edits: Edit[]): RawPath[] {
  const stat = statsBelow(root);
  const removed = new Set(edits.flatMap(({ path, after }) => (after ? [] : path)));
  const goesAway = (path: RawPath): boolean => {
    if (!stat(path)?.isDirectory()) return removed.has(path);
    return fs.readdirSync(onDisk(root, path), 'latin1').every((name) => goesAway(`${path}/${name}`));
  };
  const isFree = (path: RawPath) =>
    parentsOf(path).every((parent) => (stat(parent)?.isDirectory() ?? true) || removed.has(parent)) &&
    (!stat(path) || isStorable(stat(path)) || goesAway(path));
  return edits.flatMap(({ path, after }) => (after && !isFree(path) ? path : []));
}

async function writeEntries(store: Store, root: string, temporaryName: string, edits: Edit[]): Promise<void> {
  for (const { path } of edits.filter(({ after }) => !after)) {
    await rm(onDisk(root, path));
    for (const parent of parentsOf(path).reverse())
      if (!fs.readdirSync(onDisk(root, parent)).length) fs.rmdirSync(onDisk(root, parent));
  }
  for (const { path, after } of edits) {
    if (!after) continue;
    const folder = parentsOf(path).at(-1) ?? '.';
    // One folder at a time, and never through a link: on a disk that ignores case, one of these files may be that link.
    for (const parent of parentsOf(path))
      if (!statOf(onDisk(root, parent))?.isDirectory()) fs.mkdirSync(onDisk(root, parent));
    await replaceFile(
      onDisk(root, path),
      onDisk(root, `${folder}/${temporaryName}`),
      after.mode,
      await readBlob(store, after.id),
    );
  }
}

/** A crash leaves the old file or the new one. An existing file keeps its permissions, but for the executable bits. */
async function replaceFile(path: Buffer, temporary: Buffer, mode: string, content: Buffer): Promise<void> {
  const old = statOf(path);
  await rm(temporary, { force: true });
  try {
    if (mode === LINK) await symlink(content, temporary);
    else {
      const file = await open(temporary, 'wx', mode === EXECUTABLE ? 0o777 : 0o666);
      try {
        if (old?.isFile()) {
          const flips = Boolean(old.mode & 0o100) !== (mode === EXECUTABLE);
          await file.chmod(flips ? (old.mode & 0o666) | (mode === EXECUTABLE ? (old.mode & 0o444) >> 2 : 0) : old.mode);
          if (process.getuid?.() === 0) await file.chown(old.uid, old.gid);
        }
        await file.writeFile(content);
        await file.sync();
      } finally {
        await file.close();
      }
    }
    // All that `obstructed` lets stand here is empty folders.
    if (old?.isDirectory()) removeEmptyFolders(path);
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

function removeEmptyFolders(folder: Buffer): void {
  for (const entry of fs.readdirSync(folder, { encoding: 'buffer', withFileTypes: true })) {
    if (entry.isDirectory()) removeEmptyFolders(Buffer.concat([folder, Buffer.from('/'), Buffer.from(entry.name)]));
  }
  fs.rmdirSync(folder);
}
