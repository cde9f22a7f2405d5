// How a checkout's files differ from those that the caches were built from.

import type { RawPath } from '../../protocol/repository/git.ts';

export interface Drift {
  edited: RawPath[];
  added: RawPath[];
  removed: RawPath[];
}

/** Each map has the blob of each file. */
export function driftOf(built: Map<RawPath, string>, present: Map<RawPath, string>): Drift {
  const drift: Drift = { edited: [], added: [], removed: [...built.keys()].filter((path) => !present.has(path)) };
  for (const [path, id] of present) {
    if (built.get(path) !== id) (built.has(path) ? drift.edited : drift.added).push(path);
  }
  return drift;
}
