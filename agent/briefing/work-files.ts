// The work under judgement as text, file by file: a change's patches, or a review's target.

import { targetText } from '../../protocol/api/spec.ts';
import { readableText } from '../../workspace/git/text/notebook.ts';
import { foreignEncoding, isBinary, withVisibleNul } from '../../workspace/git/text/text.ts';
import type { Patch } from '../../workspace/workspace.ts';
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
  /** What has happened to it that reading it would not show. */
  facts?: string[];
  isPatch?: boolean;
  /** Not redacted yet. Null if it is too large to be given as a diff. */
  content(): Promise<Content | null>;
}

export interface Content {
  text: string;
  /** Why it cannot be shown. The text then only names the file, which is not the same as seeing it. */
  unreadable?: string;
}

export async function workFilesOf(attempt: AgentAttempt, from: string, to: string): Promise<WorkFile[]> {
  const { target } = await attempt.spec();
  const given = targetText(target);
  if (given !== undefined) return [{ path: TARGET, oldPath: TARGET, content: async () => ({ text: given }) }];
  if (target && 'paths' in target) return wholeFiles(attempt, to, target.paths);

  return (await attempt.workspace.patches(from, to)).map((change) => {
    const { path, oldPath, patch, status } = change;
    // A deleted file cannot be read, and that it is gone is the whole of its change.
    const isLongDeletion = status === 'deleted' && (patch?.length ?? Infinity) > MAX_SHOWN_DELETION_CHARACTERS;
    const text = isLongDeletion ? `${nameOf(path)} is deleted whole. \`git show HEAD:<path>\` has it.\n` : patch;
    const content = async (): Promise<Content | null> => (text === null ? ifBinary(attempt, to, change) : { text });
    return { path, oldPath, size: text?.length, facts: factsOf(change), isPatch: true, content };
  });
}

/** A name with a line break could pass for two files, or for the text of one. */
export function nameOf(path: string): string {
  return /\p{Control}/u.test(path) ? JSON.stringify(path) : path;
}

function factsOf({ status, oldPath, modes }: Patch): string[] {
  return [
    status === 'deleted' && 'deleted',
    status === 'renamed' && `renamed from ${nameOf(oldPath)}`,
    modes && (modes.before ? `mode ${modes.before} to ${modes.after}` : `mode ${modes.after}`),
  ].flatMap((fact) => fact || []);
}

async function ifBinary({ workspace }: AgentAttempt, tree: string, change: Patch): Promise<Content | null> {
  if (change.binary) return binaryContent(change.path, change.binary.encoding, factsOf(change));
  const [bytes] = await workspace.readFiles(tree, [change.path]);
  return bytes && isBinary(bytes) ? binaryContent(change.path, foreignEncoding(bytes), factsOf(change)) : null;
}

function binaryContent(path: string, encoding: string | undefined, facts: string[] = []): Content {
  const what = encoding ? `is in ${encoding}, which Hubo cannot read` : 'is binary';
  const name = nameOf(path) + (facts.length ? ` (${facts.join(', ')})` : '');
  return { text: `=== ${name} ${what}, and is not shown.\n`, unreadable: `it ${what}.` };
}

/** Read in batches, as they are asked for, because the paths may name a whole large repository. */
async function wholeFiles({ workspace }: AgentAttempt, tree: string, paths: string[]): Promise<WorkFile[]> {
  const files = await workspace.files(tree, paths);
  let batch: { start: number; contents: Promise<(Buffer | null)[]> } | undefined;
  return files.map((path, index) => ({
    path,
    oldPath: path,
    async content() {
      const start = index - (index % FILES_READ_AT_ONCE);
      if (batch?.start !== start) {
        batch = { start, contents: workspace.readFiles(tree, files.slice(start, start + FILES_READ_AT_ONCE)) };
      }
      const bytes = (await batch.contents)[index - start];
      if (!bytes || isBinary(bytes)) return binaryContent(path, bytes ? foreignEncoding(bytes) : undefined);
      const lines = withVisibleNul(readableText(path, bytes)).replace(/\n$/, '').split('\n');
      return { text: `=== ${nameOf(path)}\n${lines.map((line, at) => `${at + 1}\t${line}\n`).join('')}` };
    },
  }));
}
