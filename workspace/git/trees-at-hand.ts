// What `git ls-tree` and `git diff-tree` would give, worked out from the objects at hand. Null where those are not enough.

import type { RawPath, TreeEntry } from '../../protocol/repository/git.ts';
import type { GitStore } from './git-store.ts';
import { blobAtHand, FOLDER, type Folder, folderAtHand, knownSize } from './objects-at-hand.ts';

/** For one question. More would hold up the event loop, where git works beside it. */
const MAX_WORK = 20_000;
/** Reading an object costs as much as looking at this many entries. */
const OBJECT_WORK = 100;
const NOTHING: Folder = new Map();

export interface TreeFile extends TreeEntry {
  path: RawPath;
  /** NaN unless it was asked for, and the blob is there. */
  bytes: number;
}

export interface Difference {
  path: RawPath;
  before: TreeEntry | null;
  after: TreeEntry | null;
  /** Differs from `path` only for a rename. */
  oldPath: RawPath;
}

/** The files of a tree, or with their sizes those at and below some paths. */
export function listAtHand(store: GitStore, tree: string, paths?: string[]): TreeFile[] | null {
  // Git would first tidy any other path, or on macOS compose its characters.
  const isPlain = (path: string): boolean =>
    path === '.' || (/^[ -~]+$/.test(path) && !/(^|\/)\.{0,2}(\/|$)/.test(path));
  if (paths && !paths.every(isPlain)) return null;
  const reader = new Reader(store);
  const wanted = new Set(paths);
  const files: TreeFile[] = [];
  const visit = (id: string, prefix: RawPath, isWanted: boolean): boolean => {
    const folder = reader.folder(id);
    for (const [name, entry] of folder ?? NOTHING) {
      const path = prefix + name;
      if (entry.mode === FOLDER) {
        const isWhole = isWanted || wanted.has(path.slice(0, -1));
        if ((isWhole || paths?.some((one) => one.startsWith(path))) && !visit(entry.id, path, isWhole)) return false;
      } else if (isWanted || wanted.has(path)) {
        const bytes = paths ? reader.bytes(entry.id) : Number.NaN;
        if (bytes === undefined) return false;
        files.push({ ...entry, path, bytes });
      }
    }
    return folder !== null;
  };
  return visit(tree, '', !paths || wanted.has('.')) ? files : null;
}

/** With no renames. */
export function differencesAtHand(store: GitStore, from: string, to: string): Difference[] | null {
  const reader = new Reader(store);
  const found: Difference[] = [];
  const plain = (entry?: TreeEntry): TreeEntry | null => (entry ? { mode: entry.mode, id: entry.id } : null);
  const visit = (ids: (string | undefined)[], prefix: RawPath): boolean => {
    const [old, now] = ids.map((id) => (id ? reader.folder(id) : NOTHING));
    if (!old || !now) return false;
    return [...new Set([...old.keys(), ...now.keys()])].sort().every((name) => {
      const [before, after, path] = [old.get(name), now.get(name), prefix + name];
      if (before?.id === after?.id && before?.mode === after?.mode) return true;
      if (name.endsWith('/')) return visit([before?.id, after?.id], path);
      found.push({ path, oldPath: path, before: plain(before), after: plain(after) });
      return true;
    });
  };
  return visit([from, to], '') ? found : null;
}

class Reader {
  private work = 0;

  constructor(private readonly store: GitStore) {}

  folder(id: string): Folder | null {
    const folder = this.work < MAX_WORK ? folderAtHand(this.store, id) : null;
    this.work += OBJECT_WORK + (folder?.size ?? 0);
    return folder;
  }

  bytes(id: string): number | undefined {
    const known = knownSize(this.store, id);
    if (known !== undefined) return known;
    this.work += OBJECT_WORK;
    return this.work < MAX_WORK ? blobAtHand(this.store, id)?.length : undefined;
  }
}
