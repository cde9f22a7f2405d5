// Paths inside a repository, with `/` between their parts.

/** Some of a set of paths. It is bounded, so that a value which holds it does not grow with the repository. */
export interface PathList {
  /** The first few, as ordinary text. */
  first: string[];
  /** How many there are in all. */
  count: number;
}

/** The folders that lead to a path, the nearest last, without the root. */
export function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
