// Reads and writes single files of the user's working tree, never through a symbolic link.

import * as fs from 'node:fs';
import { open, rm, symlink } from 'node:fs/promises';
import type { RawPath, TreeEntry } from '../../protocol/repository/git.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';
import { isStorable, statOf, statsBelow } from '../git/disk.ts';
import type { GitStore } from '../git/git-store.ts';
import { onDisk } from '../git/paths.ts';
import { addFiles, type Edit, EXECUTABLE, LINK, listTree, readBlob, writeTree } from '../git/trees.ts';

/** Overwrites a file only if it is unchanged since it was read, because the user may be editing the same files. */
export class UsersFiles {
  private readonly seen = new Map<RawPath, string>();

  constructor(
    private readonly store: GitStore,
    private readonly root: string,
    private readonly temporaryName: string,
  ) {}

  read(paths: RawPath[]): Promise<Map<RawPath, TreeEntry>> {
    for (const path of paths) this.seen.set(path, this.stampOf(path));
    return readEntries(this.store, this.root, paths);
  }

  /** Removes the half-written file that a crash may have left beside one of these. */
  removeLeftovers(paths: RawPath[]): void {
    const stat = statsBelow(this.root);
    for (const path of new Set(paths.map((one) => this.temporaryFor(one)))) {
      if (isStorable(stat(path))) fs.rmSync(onDisk(this.root, path));
    }
  }

  /** Throws `ChangedMeanwhile`. */
  async write(edits: Edit[]): Promise<void> {
    const place = (path: RawPath) => onDisk(this.root, path);
    for (const { path } of edits.filter(({ after }) => !after)) {
      this.assertUnchanged(path);
      fs.unlinkSync(place(path));
      for (const parent of foldersAbove(path).reverse())
        if (!fs.readdirSync(place(parent)).length) fs.rmdirSync(place(parent));
    }
    for (const { path, after } of edits) {
      if (!after) continue;
      const content = await readBlob(this.store, after.id);
      // One folder at a time: on a disk that ignores case, a link that was just written may have that folder's name.
      for (const parent of foldersAbove(path)) if (!statOf(place(parent))?.isDirectory()) fs.mkdirSync(place(parent));
      const temporary = place(this.temporaryFor(path));
      const old = statOf(place(path));
      try {
        await (after.mode === LINK ? symlink(content, temporary) : writeLike(old, temporary, after.mode, content));
        this.assertUnchanged(path);
        // `obstructed` has checked that a folder here holds only empty folders.
        if (old?.isDirectory()) removeEmptyFolders(place(path));
        fs.renameSync(temporary, place(path));
      } finally {
        await rm(temporary, { force: true });
      }
    }
  }

  private temporaryFor(path: RawPath): RawPath {
    return path.replace(/[^/]*$/, this.temporaryName);
  }

  private stampOf(path: RawPath): string {
    const stats = statsBelow(this.root)(path);
    return stats && isStorable(stats) ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'no file';
  }

  private assertUnchanged(path: RawPath): void {
    if (this.seen.get(path) !== this.stampOf(path)) throw new ChangedMeanwhile(path);
  }
}

export class ChangedMeanwhile extends Error {
  constructor(readonly path: RawPath) {
    super('A file changed while the change was being applied.');
  }
}

/** Copies the files now at these paths into the store, including ignored ones. */
export function readEntries(store: GitStore, root: string, paths: RawPath[]): Promise<Map<RawPath, TreeEntry>> {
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

/** The files that cannot be written because a folder is in their place, or a file or link is in their folder's place. */
export function obstructed(root: string, edits: Edit[]): RawPath[] {
  const stat = statsBelow(root);
  const removed = new Set(edits.flatMap(({ path, after }) => (after ? [] : path)));
  const goesAway = (path: RawPath): boolean => {
    if (!stat(path)?.isDirectory()) return removed.has(path);
    return fs.readdirSync(onDisk(root, path), 'latin1').every((name) => goesAway(`${path}/${name}`));
  };
  const isFree = (path: RawPath) =>
    foldersAbove(path).every((parent) => (stat(parent)?.isDirectory() ?? true) || removed.has(parent)) &&
    (!stat(path) || isStorable(stat(path)) || goesAway(path));
  return edits.flatMap(({ path, after }) => (after && !isFree(path) ? path : []));
}

/** The new file gets the owner and permissions of the one that it will replace, but for the executable bits. */
async function writeLike(old: fs.Stats | null, path: Buffer, mode: string, content: Buffer): Promise<void> {
  const file = await open(path, 'wx', mode === EXECUTABLE ? 0o777 : 0o666);
  try {
    if (old?.isFile()) {
      const flips = Boolean(old.mode & 0o100) !== (mode === EXECUTABLE);
      const executable = mode === EXECUTABLE ? (old.mode & 0o444) >> 2 : 0;
      if (process.getuid?.() === 0) await file.chown(old.uid, old.gid);
      await file.chmod(flips ? (old.mode & 0o666) | executable : old.mode);
    }
    await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
}

function removeEmptyFolders(folder: Buffer): void {
  for (const entry of fs.readdirSync(folder, { encoding: 'buffer', withFileTypes: true })) {
    if (entry.isDirectory()) removeEmptyFolders(Buffer.concat([folder, Buffer.from('/'), Buffer.from(entry.name)]));
  }
  fs.rmdirSync(folder);
}
