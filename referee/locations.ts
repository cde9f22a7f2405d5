// Looks up the lines that a report's findings name.

import { posix } from 'node:path';
import type { Excerpt } from '../protocol/api/code.ts';
import { targetText } from '../protocol/api/spec.ts';
import { excerptOf, linesOf } from '../protocol/excerpts.ts';
import type { Report } from '../protocol/ledger/reports.ts';
import { isNotebookPath, readableText } from '../workspace/git/text/notebook.ts';
import { decodeText, isBinary } from '../workspace/git/text/text.ts';
import type { RefereeAttempt } from './attempt.ts';

export interface Lookup {
  path: string;
  line: number;
  /** Why the report is refused, if there is no such line. */
  refusal?: string;
  excerpt?: Excerpt;
}

/** Also puts each path in the form that the diff has. */
export async function lookUpLocations(attempt: RefereeAttempt, report: Report, tree: string): Promise<Lookup[]> {
  const locations = report.findings.flatMap(({ location }) => location ?? []);
  if (!locations.length || targetText((await attempt.spec()).target) !== undefined) return [];
  for (const location of locations) location.path = posix.normalize(location.path);

  const { workspace, baseline } = attempt;
  const paths = locations.map(({ path }) => path);
  const [now, before] = await Promise.all([
    workspace.readFiles(tree, paths),
    workspace.readFiles(baseline.tree, paths),
  ]);
  return locations.map(({ path, line }, at) => ({ path, line, ...lookUp(path, line, now[at], before[at]) }));
}

function lookUp(
  path: string,
  line: number,
  now?: Buffer | null,
  before?: Buffer | null,
): Pick<Lookup, 'refusal' | 'excerpt'> {
  const bytes = now ?? before;
  if (!bytes) return { refusal: `There is no file ${path}. Give a path from the repository's root, or no location.` };
  const text = decodeText(bytes);
  // A role may have counted a notebook's lines as read shows them, or as grep does.
  const last = Math.max(linesOf(text).length, linesOf(readableText(path, bytes)).length);
  if (line < 1 || line > last) return { refusal: `${path} has no line ${line}: its last is ${last}.` };
  if (isBinary(bytes) || isNotebookPath(path)) return {};
  return { excerpt: excerptOf(text, line, before ? decodeText(before) : '') };
}
