// Makes a tree from the files of two others.

import type { Composition } from '../workspace.ts';
import type { GitStore } from './git-store.ts';
import { toRaw, toText } from './paths.ts';
import { differences, type Edit, editTree, FILE, listTree, writeBlob } from './trees.ts';

export async function composeTree(store: GitStore, tree: string, other: string, files: Composition): Promise<string> {
  const edits: Edit[] = [];
  const texts = new Map([...files].flatMap(([path, file]) => (file === 'other' ? [] : [[path, file.text]])));
  for (const { path, after } of await differences(store, tree, other)) {
    if (files.get(toText(path)) === 'other') edits.push({ path, after });
  }
  const modes = new Map((await listTree(store, tree, [...texts.keys()])).map(({ path, mode }) => [path, mode]));
  for (const [name, text] of texts) {
    const path = toRaw(name);
    edits.push({ path, after: { mode: modes.get(path) ?? FILE, id: await writeBlob(store, text) } });
  }
  return editTree(store, tree, edits);
}
