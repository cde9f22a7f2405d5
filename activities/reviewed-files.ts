// The files of a `paths` review, which has no diff to show.
import type { ReviewedFiles } from '../protocol/api/code.ts';
import { readableText } from '../workspace/git/text/notebook.ts';
import { isBinary } from '../workspace/git/text/text.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MAX_FILES = 300;
const MAX_CHARACTERS = 2_000_000;
const FILES_READ_AT_ONCE = 100;

/** The paths may name a whole large repository, so it keeps the first files that fit. */
export async function reviewedFiles(workspace: Workspace, tree: string, paths: string[]): Promise<ReviewedFiles> {
  const all = await workspace.files(tree, paths);
  const files: ReviewedFiles['files'] = [];
  let room = MAX_CHARACTERS;
  for (let start = 0; start < Math.min(all.length, MAX_FILES); start += FILES_READ_AT_ONCE) {
    const batch = all.slice(start, start + FILES_READ_AT_ONCE);
    const contents = await workspace.readFiles(tree, batch);
    for (const [at, path] of batch.entries()) {
      const bytes = contents[at];
      const text = bytes && !isBinary(bytes) ? readableText(path, bytes) : null;
      if (text && text.length > room) continue;
      room -= text?.length ?? 0;
      files.push({ path, text });
    }
  }
  return { files, leftOut: all.length - files.length };
}
