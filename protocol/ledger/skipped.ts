// The files that a reviewer skipped, as few enough limitations for a person to read.
import { foldersAbove, type PathList } from '../repository/paths.ts';
import type { Skipped } from './reports.ts';

/** Up to this many files with one reason are a limitation each. */
const MAX_SINGLE_FILES = 5;
const MAX_PLACES = 50;

export type SkippedFiles =
  | { kind: 'file_skipped'; path: string; reason: string }
  | { kind: 'files_skipped'; count: number; places: PathList; reason: string };

export function groupSkipped(skipped: Skipped[]): SkippedFiles[] {
  const byReason = new Map<string, string[]>();
  for (const { path, reason } of skipped) {
    if (!byReason.has(reason)) byReason.set(reason, []);
    byReason.get(reason)?.push(path);
  }
  return [...byReason].flatMap(([reason, paths]): SkippedFiles[] =>
    paths.length > MAX_SINGLE_FILES
      ? [{ kind: 'files_skipped', count: paths.length, places: placesOf(paths), reason }]
      : paths.map((path) => ({ kind: 'file_skipped', path, reason })),
  );
}

/** The files themselves if they are few enough, and otherwise the deepest folders that are. */
function placesOf(paths: string[]): PathList {
  let places = paths;
  let depth = paths.reduce((deepest, path) => Math.max(deepest, foldersAbove(path).length), 0);
  for (; places.length > MAX_PLACES && depth > 0; depth--) {
    const shorten = (path: string): string => {
      const folder = foldersAbove(path)[depth - 1];
      return folder ? `${folder}/` : path;
    };
    places = [...new Set(paths.map(shorten))];
  }
  return { first: places.slice(0, MAX_PLACES), count: places.length };
}
