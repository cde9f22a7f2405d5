// Matches the items of an old version with those of a new version, in linear time.

export interface Pairing<T> {
  pairs: [before: T, after: T][];
  lost: T[];
  gained: T[];
}

/** Pairs the items that have the same first key, then those of the rest that have the same second key, and so on. */
export function pairUp<T>(before: T[], after: T[], keys: ((item: T) => string)[]): Pairing<T> {
  const pairs: [T, T][] = [];
  let [lost, gained] = [before, after];
  for (const key of keys) {
    if (lost.length === 0 || gained.length === 0) break;
    const candidates = groupBy([...gained.keys()].reverse(), (index) => key(gained[index] as T));
    const taken = new Set<number>();
    lost = lost.filter((item) => {
      const index = candidates.get(key(item))?.pop();
      if (index === undefined) return true;
      taken.add(index);
      pairs.push([item, gained[index] as T]);
      return false;
    });
    gained = gained.filter((_, index) => !taken.has(index));
  }
  return { pairs, lost, gained };
}

/**
 * A word shared by more items than this is ignored: it does not distinguish them, and using it takes quadratic time.
 */
const MAX_ITEMS_PER_WORD = 50;
const MAX_CANDIDATES = 8;

/**
 * Pairs the most similar of the items that are still unpaired, where `likeness` is positive. Candidates are found by
 * shared words.
 */
export function pairAlike<T>(
  { pairs, lost, gained }: Pairing<T>,
  wordsOf: (item: T) => Set<string>,
  likeness: (before: T, after: T) => number,
): Pairing<T> {
  if (lost.length === 0) return { pairs, lost, gained };
  const uses = gained.flatMap((item) => [...wordsOf(item)].map((word) => ({ word, item })));
  const index = groupBy(uses, ({ word }) => word);
  const scored = lost.flatMap((before) => {
    const shared = new Map<T, number>();
    for (const word of wordsOf(before)) {
      const users = index.get(word) ?? [];
      if (users.length > MAX_ITEMS_PER_WORD) continue;
      for (const { item } of users) shared.set(item, (shared.get(item) ?? 0) + 1 / users.length);
    }
    return [...shared]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MAX_CANDIDATES)
      .map(([after]) => ({ before, after, score: likeness(before, after) }));
  });

  const taken = new Set<T>();
  const alike: [T, T][] = [];
  for (const { before, after, score } of scored.sort((a, b) => b.score - a.score)) {
    if (score <= 0 || taken.has(before) || taken.has(after)) continue;
    taken.add(before).add(after);
    alike.push([before, after]);
  }
  const free = (item: T) => !taken.has(item);
  return { pairs: pairs.concat(alike), lost: lost.filter(free), gained: gained.filter(free) };
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T>(items: T[], key: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const name = key(item);
    const group = groups.get(name);
    if (group) group.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}
