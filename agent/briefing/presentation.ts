// Shows a judging role what it has not seen of the work, as far as a turn has room.
import { MODES } from '../../protocol/ledger/modes.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Coverage } from './coverage.ts';
import { redactWork } from './redacted-work.ts';
import { tagged } from './tags.ts';
import { widenPatches } from './wider-patches.ts';
import { type Content, nameOf, type WorkFile, workFilesOf } from './work-files.ts';

const MAX_NAMED_FILES = 1000;

export interface Presentation {
  text: string;
  paths: string[];
}

/** Updates `coverage`. `anew` is for a role whose context has been renewed, which is shown the whole work again. */
export async function present(
  attempt: AgentAttempt,
  coverage: Coverage,
  room: number,
  anew: boolean,
): Promise<Presentation> {
  const { tree, mode } = attempt.ledger;
  const { delivers } = MODES[mode];
  const isFirst = coverage.tree === null;
  if (!isFirst && !anew && !delivers) return { text: '', paths: [] };

  const owed = new Set([...coverage.unseen, ...coverage.sent]);
  const isWhole = isFirst || anew;
  const workFiles = isWhole
    ? await workFilesOf(attempt, attempt.baseline.tree, tree)
    : await whatIsNew(attempt, coverage, owed);
  const hasChanged = coverage.tree !== tree;
  // What an earlier segment saw, or skipped, stays so.
  const counts = ({ path }: WorkFile): boolean => !anew || hasChanged || owed.has(path);
  const shown = await chooseWithin(workFiles, counts, room);
  const left = workFiles.filter((file) => !shown.has(file));
  if (isWhole && !left.length) await widenPatches(attempt, shown, room);

  const presented = new Set(workFiles.filter(counts).map(({ path }) => path));
  const versions = [...new Set([attempt.baseline.tree, coverage.tree ?? tree, tree])];
  coverage.tree = tree;
  coverage.unseen = left.filter(counts).map(({ path }) => path);
  coverage.sent = [...shown.keys()].filter(counts).map(({ path }) => path);
  coverage.skipped = coverage.skipped.filter(({ path }) => !presented.has(path));
  coverage.seenParts = [];
  let body = workFiles.length ? '' : 'Nothing.';
  for (const file of workFiles) {
    const content = shown.get(file);
    if (content?.unreadable && counts(file)) coverage.skipped.push({ path: file.path, reason: content.unreadable });
    if (content) body += await redactWork(attempt, file, content.text, versions);
  }

  const what = !delivers ? 'the target' : isWhole ? 'the change' : 'what changed since your last turn';
  const parts = [tagged('work', body, what)];
  if (left.length) parts.push(tagged('not-shown', namesOf(left), 'no room for these: use diff or read'));
  return { text: parts.join('\n'), paths: workFiles.map(({ path }) => path) };
}

/** A difference from a version that the role never saw would tell it little, so such a file is given whole. */
async function whatIsNew(attempt: AgentAttempt, coverage: Coverage, owed: Set<string>): Promise<WorkFile[]> {
  const { tree } = attempt.ledger;
  const neverSeen = new Set([...owed, ...coverage.skipped.map(({ path }) => path)]);
  const since = coverage.tree === tree ? [] : await workFilesOf(attempt, coverage.tree ?? tree, tree);
  const isFamiliar = ({ path, oldPath }: WorkFile): boolean => !neverSeen.has(path) && !neverSeen.has(oldPath);
  const dueWhole = new Set([...owed, ...since.filter((file) => !isFamiliar(file)).map(({ path }) => path)]);
  const whole = dueWhole.size ? await workFilesOf(attempt, attempt.baseline.tree, tree) : [];
  return [...since.filter(isFamiliar), ...whole.filter(({ path }) => dueWhole.has(path))];
}

/** The smallest first, so that one generated file does not crowd out ten written ones. */
async function chooseWithin(
  workFiles: WorkFile[],
  isOwed: (file: WorkFile) => boolean,
  room: number,
): Promise<Map<WorkFile, Content>> {
  const MAX_MISFITS = 200;
  const inOrder = workFiles.toSorted((a, b) => Number(isOwed(b)) - Number(isOwed(a)) || (a.size ?? 0) - (b.size ?? 0));
  const shown = new Map<WorkFile, Content>();
  let [left, misfits] = [room, 0];
  for (const file of inOrder) {
    const content = await file.content();
    const bytes = content ? Buffer.byteLength(content.text) : Infinity;
    if (content && bytes <= left) {
      shown.set(file, content);
      left -= bytes;
    } else if (++misfits >= MAX_MISFITS) break;
  }
  return shown;
}

export function namesOf(files: Pick<WorkFile, 'path' | 'facts'>[]): string {
  const more = files.length - MAX_NAMED_FILES;
  const names = files
    .slice(0, MAX_NAMED_FILES)
    .map(({ path, facts }) => nameOf(path) + (facts?.length ? ` (${facts.join(', ')})` : ''));
  return [...names, ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}
