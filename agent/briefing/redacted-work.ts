// Redacts the work one file at a time, and finds the files in which that hides something from the reviewer.
import { createKeyHider, type KeySource } from '../../service/stored-keys.ts';
import { readableText } from '../../workspace/git/text/notebook.ts';
import { decodeText, isBinary } from '../../workspace/git/text/text.ts';
import type { AgentAttempt } from '../attempt.ts';
import { type WorkFile, workFilesOf } from './work-files.ts';

const MAX_SEARCHED_FILES = 200;

/** A hunk may hold the middle of a key, which only the whole file gives away. `trees` hold its versions. */
export async function redactWork(
  attempt: AgentAttempt,
  file: WorkFile,
  text: string,
  trees: string[],
): Promise<string> {
  const sources = file.isPatch ? trees.map((tree) => keysIn(attempt, tree, async () => [file.path, file.oldPath])) : [];
  return createKeyHider(...sources)(await attempt.services.redact(text));
}

/** The old versions of changed files are in no checkout, but `git diff` and `git show` print them. */
export function replacedKeys(attempt: AgentAttempt): KeySource {
  const { workspace, baseline, latestTree } = attempt;
  return keysIn(attempt, baseline.tree, async () => {
    const changes = (await workspace.patches(baseline.tree, latestTree)).filter(({ patch }) => patch !== null);
    return changes.flatMap(({ status, oldPath }) => (status === 'added' ? [] : oldPath)).slice(0, MAX_SEARCHED_FILES);
  });
}

function keysIn({ workspace }: AgentAttempt, tree: string, paths: () => Promise<string[]>): KeySource {
  return async () => {
    const files = await workspace.readFiles(tree, await paths());
    return files.flatMap((bytes) => (bytes && !isBinary(bytes) ? decodeText(bytes) : []));
  };
}

/** The files of the work that have a marker in a line of the change. Those in `skipped` are disclosed already. */
export async function redactedFiles(attempt: AgentAttempt, skipped: { path: string }[]): Promise<string[]> {
  const trees: [string, string] = [attempt.baseline.tree, attempt.ledger.tree];
  const left = new Set(skipped.map(({ path }) => path));
  const paths: string[] = [];
  for (const file of await workFilesOf(attempt, ...trees)) {
    if (left.has(file.path)) continue;
    const content = await file.content();
    const text = content?.text ?? (await wholeText(attempt, file.path));
    const redacted = await redactWork(attempt, file, text, trees);
    if (redacted === text) continue;
    const shown = redacted.split('\n');
    const isContext = (line: string): boolean => Boolean(content && file.isPatch) && /^[ @]/.test(line);
    if (text.split('\n').some((line, at) => line !== shown[at] && !isContext(line))) paths.push(file.path);
  }
  return paths;
}

/** A file that is too large for a diff has been read whole. */
async function wholeText({ workspace, ledger }: AgentAttempt, path: string): Promise<string> {
  const [bytes] = await workspace.readFiles(ledger.tree, [path]);
  return bytes ? readableText(path, bytes) : '';
}
