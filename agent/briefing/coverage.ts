// Which files of the work a judging role has seen whole. Its verdict covers only those.

import type { Skipped } from '../../protocol/ledger/reports.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';

export interface Coverage {
  /** The tree that it was last shown. */
  tree: string | null;
  unseen: string[];
  /** Whole in messages that the model has not answered yet, and so has not seen. */
  sent: string[];
  /** Stands until the file changes. */
  skipped: Skipped[];
  /** The parts of unseen files that it has been shown. */
  seenParts: SeenPart[];
}

export interface SeenPart {
  by: 'read' | 'diff';
  path: string;
  first: number;
  last: number;
  total: number;
}

export function newCoverage(): Coverage {
  return { tree: null, unseen: [], sent: [], skipped: [], seenParts: [] };
}

export function isWanted({ unseen, skipped }: Coverage, path: string): boolean {
  return unseen.includes(path) || skipped.some((skip) => skip.path === path);
}

export function markSeen(coverage: Coverage, seenPart: SeenPart): void {
  const { by, path, total } = seenPart;
  if (!isWanted(coverage, path)) return;
  coverage.seenParts.push(seenPart);
  const parts = coverage.seenParts.filter((part) => part.by === by && part.path === path && part.total === total);
  const seenUpTo = parts
    .sort((one, other) => one.first - other.first)
    .reduce((end, { first, last }) => (first <= end + 1 ? Math.max(end, last) : end), 0);
  if (seenUpTo < total) return;
  coverage.unseen = coverage.unseen.filter((other) => other !== path);
  coverage.skipped = coverage.skipped.filter((skip) => skip.path !== path);
  coverage.seenParts = coverage.seenParts.filter((part) => part.path !== path);
  coverage.sent.push(path);
}

/** The coverage once a report's `skipped` is taken in. A folder there stands for the unseen files below it. */
export function afterSkipping(coverage: Coverage, listed: Skipped[]): Coverage {
  const reasons = new Map(listed.map(({ path, reason }) => [path.replace(/^\.\/|\/$/g, ''), reason]));
  const skipped = new Map(coverage.skipped.map(({ path, reason }) => [path, reason]));
  const used = new Set<string>();
  const remains = (path: string): boolean => {
    const name = [path, ...foldersAbove(path)].find((candidate) => reasons.has(candidate));
    if (name === undefined) return true;
    skipped.set(path, reasons.get(name) ?? '');
    used.add(name);
    return false;
  };
  const [unseen, sent] = [coverage.unseen.filter(remains), coverage.sent.filter(remains)];
  // A file that was shown may be skipped all the same, and the user should know.
  for (const [path, reason] of reasons) if (!used.has(path)) skipped.set(path, reason);
  return { ...coverage, unseen, sent, skipped: [...skipped].map(([path, reason]) => ({ path, reason })) };
}
