// Paths inside a repository. Git's names are bytes, which need not be UTF-8.

import type { RawPath } from '../../protocol/repository/git.ts';
import type { PathList } from '../../protocol/repository/paths.ts';
import { foldersAbove } from '../../protocol/repository/paths.ts';

export function toRaw(text: string): RawPath {
  return Buffer.from(text).toString('latin1');
}

export function toText(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString();
}

export function onDisk(root: string, path: RawPath): Buffer {
  return Buffer.from(`${toRaw(root)}/${path}`, 'latin1');
}

/** The records of git's `-z` output. */
export function splitRecords(output: Buffer): string[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function joinRecords(records: string[]): Buffer {
  return Buffer.from(records.map((record) => `${record}\0`).join(''), 'latin1');
}

/** The fields before a record's first tab, and the path after it. */
export function parseRecord(record: string): { fields: string[]; path: RawPath } {
  const tab = record.indexOf('\t');
  return { fields: record.slice(0, tab).split(/ +/), path: record.slice(tab + 1) };
}

/** Makes a test of whether a path is one of these, or below one. */
export function within(folders: Iterable<string>): (path: string) => boolean {
  const set = new Set(folders);
  return (path) => set.size > 0 && (set.has(path) || foldersAbove(path).some((parent) => set.has(parent)));
}

/** For a glob of `find` or of git. */
export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\] ]/g, '\\$&');
}

const MAX_LISTED_PATHS = 50;

export function toPathList(paths: RawPath[]): PathList {
  return { first: paths.slice(0, MAX_LISTED_PATHS).map(toText), count: paths.length };
}

/** One limitation or refusal of this kind that lists the paths, or none if there are no paths. */
export function aboutPaths<Kind extends string>(kind: Kind, paths: RawPath[]): { kind: Kind; paths: PathList }[] {
  return paths.length ? [{ kind, paths: toPathList(paths) }] : [];
}
