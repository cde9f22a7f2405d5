// Reads any file as it was before and after the change. Each read starts a git process, so reads requested in the same
// tick are batched, and the results are cached.
import { setImmediate } from 'node:timers/promises';
import type { Change } from '../../workspace/workspace.ts';

type Side = 'before' | 'after';
export type Read = (side: Side, paths: string[]) => Promise<(Buffer | null)[]>;

export interface Versions {
  /** Every path that differs between the sides, with both names of a renamed file. */
  changed: Set<string>;
  /** Null where there is no such file. */
  before(path: string): Promise<string | null>;
  after(path: string): Promise<string | null>;
}

export function versionsOf(changes: Change[], read: Read): Versions {
  const changed = new Set(changes.flatMap(({ path, oldPath }) => [oldPath, path]));
  const before = batched((paths) => read('before', paths));
  const after = batched((paths) => read('after', paths));
  return { changed, before, after: (path) => (changed.has(path) ? after(path) : before(path)) };
}

function batched(read: (paths: string[]) => Promise<(Buffer | null)[]>): (path: string) => Promise<string | null> {
  const texts = new Map<string, Promise<string | null>>();
  let waiting: string[] = [];
  let batch: Promise<(Buffer | null)[]>;

  function enqueue(path: string): Promise<string | null> {
    const index = waiting.push(path) - 1;
    if (index === 0) {
      batch = setImmediate().then(() => {
        const paths = waiting;
        waiting = [];
        return read(paths);
      });
    }
    return batch.then(({ [index]: bytes }) =>
      bytes ? new TextDecoder().decode(bytes).replaceAll('\r\n', '\n') : null,
    );
  }

  return (path) => {
    const text = texts.get(path) ?? enqueue(path);
    texts.set(path, text);
    return text;
  };
}
