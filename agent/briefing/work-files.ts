// The work under judgement as text, file by file: a change's patches, or a review's target.

import { targetText } from '../../protocol/api/spec.ts';
import { isBinary } from '../../workspace/git/text.ts';
import type { Change } from '../../workspace/workspace.ts';
import type { AgentAttempt } from '../attempt.ts';

/** What a `text` or `patch` target is called where a file's name is expected. */
const TARGET = 'target';
const FILES_READ_AT_ONCE = 100;
const MAX_SHOWN_DELETION_CHARACTERS = 20_000;

export interface WorkFile {
  path: string;
  oldPath: string;
  /** Its length, if that is known without reading it. */
  size?: number;
  /** Null if it is too large to be given as a diff. */
  text(): Promise<string | null>;
}

/** All that is shown of a binary file. It names the file, which is not the same as seeing it. */
export function binaryNote(path: string): string {
  return `=== ${path} is binary, and is not shown.\n`;
}

export async function workFilesOf(attempt: AgentAttempt, from: string, to: string): Promise<WorkFile[]> {
  const { target } = await attempt.spec();
  const given = targetText(target);
  if (given !== undefined) return [{ path: TARGET, oldPath: TARGET, text: async () => given }];
  if (target && 'paths' in target) return wholeFiles(attempt, to, target.paths);

  return (await attempt.workspace.patches(from, to)).map((change) => {
    const { path, oldPath, patch, status } = change;
    // A deleted file cannot be read, and that it is gone is the whole of its change.
    const isLongDeletion = status === 'deleted' && (patch?.length ?? Infinity) > MAX_SHOWN_DELETION_CHARACTERS;
    const text = isLongDeletion ? `${path} is deleted whole. \`git show HEAD:<path>\` has it.\n` : patch;
    return { path, oldPath, size: text?.length, text: async () => text ?? describeIfBinary(attempt, to, change) };
  });
}

async function describeIfBinary(attempt: AgentAttempt, tree: string, { path }: Change): Promise<string | null> {
  const [bytes] = await attempt.workspace.readFiles(tree, [path]);
  return bytes && isBinary(bytes) ? binaryNote(path) : null;
}

/** Read in batches, as they are asked for, because the paths may name a whole large repository. */
async function wholeFiles({ workspace }: AgentAttempt, tree: string, paths: string[]): Promise<WorkFile[]> {
  const files = await workspace.files(tree, paths);
  let batch: { start: number; contents: Promise<(Buffer | null)[]> } | undefined;
  return files.map((path, index) => ({
    path,
    oldPath: path,
    async text() {
      const start = index - (index % FILES_READ_AT_ONCE);
      if (batch?.start !== start) {
        batch = { start, contents: workspace.readFiles(tree, files.slice(start, start + FILES_READ_AT_ONCE)) };
      }
      const bytes = (await batch.contents)[index - start];
      if (!bytes || isBinary(bytes)) return binaryNote(path);
      const lines = bytes.toString().replace(/\n$/, '').split('\n');
      return `=== ${path}\n${lines.map((line, at) => `${at + 1}\t${line}\n`).join('')}`;
    },
  }));
}
