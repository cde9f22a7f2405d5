// Diffs of the files whose bytes tell a reader little: UTF-16, text with a stray NUL, and notebooks.
import { LRUCache } from 'lru-cache';
import type { GitStore } from '../git-store.ts';
import { toText } from '../paths.ts';
import { MEGABYTE } from '../system/disk.ts';
import { type Difference, readBlobs, SUBMODULE, writeBlob } from '../trees.ts';
import { isNotebookPath, MAX_NOTEBOOK_BYTES, readableText } from './notebook.ts';
import { encodingOf, foreignEncoding, isBinary, withVisibleNul } from './text.ts';

/** Git is told to treat a larger file as binary, and so does not load it. */
export const MAX_COMPARED_BYTES = 8 * MEGABYTE;
const BYTES_READ_AT_ONCE = 32 * MEGABYTE;

export type Decoded =
  { kind: 'text'; hunks: string } | { kind: 'binary'; encoding: string | undefined } | { kind: 'too_large' };

// A change is asked for several times in a turn, and each of these costs three processes.
const recent = new LRUCache<string, Decoded>({
  maxSize: 16 * MEGABYTE,
  sizeCalculation: (decoded) => (decoded.kind === 'text' ? decoded.hunks.length : 0) + 500,
});

export async function decodedDiffs(store: GitStore, changes: Difference[]): Promise<Map<Difference, Decoded>> {
  const keyOf = (change: Difference): string => [store.folder, change.path, change.before?.id, change.after?.id].join();
  const found = new Map<Difference, Decoded>();
  for (const change of changes) {
    const known = recent.get(keyOf(change));
    if (known) found.set(change, known);
  }
  const unknown = changes.filter((change) => !found.has(change));
  for (const batch of await batchesOf(store, unknown)) {
    const ids = batch.flatMap(idsOf);
    const blobs = new Map((await readBlobs(store, ids)).map((bytes, at) => [ids[at], bytes]));
    for (const change of batch) {
      const decoded = await decodedDiff(store, change, blobs.get(change.before?.id), blobs.get(change.after?.id));
      found.set(change, decoded);
      recent.set(keyOf(change), decoded);
    }
  }
  return new Map(changes.map((change) => [change, found.get(change) ?? { kind: 'too_large' }]));
}

/** Leaves out the files that are too large to compare. */
async function batchesOf(store: GitStore, changes: Difference[]): Promise<Difference[][]> {
  const ids = changes.flatMap(idsOf);
  if (!ids.length) return [];
  const listing = await store.line(['cat-file', '--batch-check=%(objectsize)'], { input: `${ids.join('\n')}\n` });
  const sizes = new Map(listing.split('\n').map((size, at) => [ids[at], Number(size)]));
  const batches: Difference[][] = [];
  let room = 0;
  for (const change of changes) {
    const bytes = Math.max(...idsOf(change).map((id) => sizes.get(id) ?? Number.NaN));
    if (!(bytes <= (isNotebookPath(change.path) ? MAX_NOTEBOOK_BYTES : MAX_COMPARED_BYTES))) continue;
    if (room <= 0) {
      batches.push([]);
      room = BYTES_READ_AT_ONCE;
    }
    batches.at(-1)?.push(change);
    room -= 2 * bytes;
  }
  return batches;
}

function idsOf({ before, after }: Difference): string[] {
  return [before, after].flatMap((entry) => (entry && entry.mode !== SUBMODULE ? entry.id : []));
}

async function decodedDiff(store: GitStore, change: Difference, before?: Buffer, after?: Buffer): Promise<Decoded> {
  const latest = after ?? before;
  if (latest && isBinary(latest)) return { kind: 'binary', encoding: foreignEncoding(latest) };
  const wasBinary = before && isBinary(before);
  const oldText = before && !wasBinary ? readableText(toText(change.oldPath), before) : '';
  const newText = after ? readableText(toText(change.path), after) : '';
  const [was, is] = [before ?? after, latest].map((bytes) => bytes && encodingOf(bytes).toUpperCase());
  const isNotebook = isNotebookPath(change.path);
  const notes = [
    wasBinary && 'It was binary.',
    was === is ? is !== 'UTF-8' && `It is in ${is}.` : `Its encoding has changed from ${was} to ${is}.`,
    isNotebook && 'Its pictures, long outputs and metadata are not shown.',
    oldText === newText && 'Its text is the same.',
  ].filter(Boolean);
  const hunks = oldText === newText ? '' : await hunksOf(store, oldText, newText);
  return { kind: 'text', hunks: (notes.length ? `(${notes.join(' ')})\n` : '') + hunks };
}

async function hunksOf(store: GitStore, ...texts: [string, string]): Promise<string> {
  const ids = await Promise.all(texts.map((text) => writeBlob(store, withVisibleNul(text))));
  const patch = (await store.git(['diff', '--text', '--no-ext-diff', '--no-color', ...ids])).toString();
  return patch.slice(patch.indexOf('\n@@ ') + 1 || patch.length);
}
