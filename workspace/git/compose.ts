// Makes a tree from the files of two others.

import type { Composition } from '../workspace.ts';
import type { GitStore } from './git-store.ts';
import { toText } from './paths.ts';
import { differences, type Edit, editTree, FILE, writeBlob } from './trees.ts';

export async function composeTree(store: GitStore, tree: string, other: string, files: Composition): Promise<string> {
  const edits: Edit[] = [];
  for (const { path, before, after } of await differences(store, tree, other)) {
    const file = files.get(toText(path));
    if (file === 'other') edits.push({ path, after });
    else if (file) edits.push({ path, after: { mode: before?.mode ?? FILE, id: await writeBlob(store, file.text) } });
  }
  return editTree(store, tree, edits);
}
