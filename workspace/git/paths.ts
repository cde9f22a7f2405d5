// Paths inside a repository. Git's names are bytes, which need not be UTF-8.
import type { RawPath } from '../../protocol/repository/git.ts';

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

/** The folders that lead to a path, outermost first. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Makes a test of whether a path is one of these, or below one. */
export function within(folders: Iterable<string>): (path: string) => boolean {
  const set = new Set(folders);
  return (path) => set.size > 0 && (set.has(path) || parentsOf(path).some((parent) => set.has(parent)));
}

/** For a glob of `find` or of git. */
export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\] ]/g, '\\$&');
}

/** Paths for a sentence, of bounded length. */
export function nameSome(paths: RawPath[]): string {
  const MAX_NAMED = 50;
  const named = paths.slice(0, MAX_NAMED).map(toText).join(', ');
  return paths.length > MAX_NAMED ? `${named} and ${paths.length - MAX_NAMED} more` : named;
}

/** The sentence, if there are paths to name in it. */
export function mention(paths: RawPath[], sentence: (names: string) => string): string[] {
  return paths.length ? [sentence(nameSome(paths))] : [];
}
