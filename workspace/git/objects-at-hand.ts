// The objects that can be had without starting git: those that it has given before, and small ones that are in no pack,
// as all that a snapshot adds are. Most of a session's questions about its trees need no others.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { RawPath, TreeEntry } from '../../protocol/repository/git.ts';
import type { GitStore } from './git-store.ts';
import { MEGABYTE, statOf } from './system/disk.ts';

export const FOLDER = '040000';
const MAX_OBJECT_BYTES = MEGABYTE / 4;
const BYTES_PER_ENTRY = 200;
/** A larger tree would push out those of all other sessions. */
const MAX_REMEMBERED_ENTRIES = 10_000;

/** By name, in git's order. As in that order, a folder's name ends in a slash. */
export type Folder = Map<RawPath, TreeEntry>;

// One for all sessions, so that it is bounded however many there are. A session is given only what its own store has.
const recent = new LRUCache<string, Buffer | Folder>({
  maxSize: 16 * MEGABYTE,
  sizeCalculation: (value) => BYTES_PER_ENTRY + (value instanceof Map ? value.size * BYTES_PER_ENTRY : value.length),
});

const sizes = new LRUCache<string, number>({ max: 2 * MAX_REMEMBERED_ENTRIES });

const keyOf = (store: GitStore, id: string): string => `${store.folder} ${id}`;

export function rememberBlob(store: GitStore, id: string, content: Buffer): void {
  // A copy, since a part of a larger buffer would keep all of that.
  if (content.length <= MAX_OBJECT_BYTES) recent.set(keyOf(store, id), Buffer.from(content));
}

/** `entries` are what `git ls-tree -r -t --long` gives for the tree. */
export function rememberTree(
  store: GitStore,
  tree: string,
  entries: (TreeEntry & { path: RawPath; bytes: number })[],
): void {
  if (entries.length > MAX_REMEMBERED_ENTRIES) return;
  const folders = new Map<RawPath, { id: string; folder: Folder }>([['', { id: tree, folder: new Map() }]]);
  for (const { path, bytes, ...entry } of entries) {
    if (!Number.isNaN(bytes)) sizes.set(keyOf(store, entry.id), bytes);
    const [start, end] = [path.lastIndexOf('/') + 1, entry.mode === FOLDER ? '/' : ''];
    folders.get(path.slice(0, start))?.folder.set(path.slice(start) + end, entry);
    if (end) folders.set(path + end, { id: entry.id, folder: new Map() });
  }
  for (const { id, folder } of folders.values()) recent.set(keyOf(store, id), folder);
}

export function knownSize(store: GitStore, id: string): number | undefined {
  return sizes.get(keyOf(store, id));
}

export function blobAtHand(store: GitStore, id: string): Buffer | null {
  const known = recent.get(keyOf(store, id));
  return Buffer.isBuffer(known) ? Buffer.from(known) : readLoose(store, id, 'blob');
}

export function folderAtHand(store: GitStore, id: string): Folder | null {
  const known = recent.get(keyOf(store, id));
  if (known instanceof Map) return known;
  const content = readLoose(store, id, 'tree');
  if (!content) return null;
  // Each entry is its mode, a space, its name, a NUL, and its id as bytes.
  const folder: Folder = new Map();
  for (let at = 0; at < content.length; ) {
    const [space, nul] = [content.indexOf(' ', at), content.indexOf(0, at)];
    const mode = content.toString('latin1', at, space).padStart(6, '0');
    const name = content.toString('latin1', space + 1, nul) + (mode === FOLDER ? '/' : '');
    at = nul + 1 + id.length / 2;
    folder.set(name, { mode, id: content.toString('hex', nul + 1, at) });
  }
  recent.set(keyOf(store, id), folder);
  return folder;
}

/** A loose object is its type, its size, a NUL and its content, all deflated. */
function readLoose(store: GitStore, id: string, type: 'blob' | 'tree'): Buffer | null {
  const file = join(store.objects, id.slice(0, 2), id.slice(2));
  if (!/^[0-9a-f]{40,64}$/.test(id) || (statOf(file)?.size ?? Infinity) > MAX_OBJECT_BYTES) return null;
  try {
    const object = inflateSync(readFileSync(file), { maxOutputLength: MAX_OBJECT_BYTES });
    return object.toString('latin1', 0, type.length) === type ? object.subarray(object.indexOf(0) + 1) : null;
  } catch {
    // It is too large, damaged or has just been packed. Git will say which.
    return null;
  }
}
