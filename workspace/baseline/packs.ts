// Carries a session's snapshots to another machine, which has the repository but not the store.

import type { Baseline } from '../../protocol/repository/baseline.ts';
import { Blocked, CannotBegin } from '../../service/errors.ts';
import { GitStore } from '../git/git-store.ts';
import { copyHistory } from '../git/history.ts';
import { keepCloneRefs } from '../git/refs.ts';
import { validateTree } from './committed-tree.ts';
import { objectsAtStart } from './named-objects.ts';
import { withRepository } from './start.ts';
import type { StartContext } from './start-types.ts';

const MAX_UNPACKED_BYTES = 50_000;

export async function packSnapshot(
  store: GitStore,
  baseline: Baseline,
  snapshot: string,
  since: string | null,
): Promise<Uint8Array> {
  const { history } = baseline.origin;
  const start = [baseline.tree, baseline.startTree];
  const wanted = since ? [snapshot] : [snapshot, ...objectsAtStart(baseline)];
  const had = since ? [since, ...start] : history.flatMap((commit) => [commit, `${commit}^{tree}`]);
  const input = [...wanted, ...had.map((id) => `^${id}`), ''].join('\n');
  return store.git(['pack-objects', '--quiet', '--revs', '--stdout', '--delta-base-offset', '--missing=allow-any'], {
    input,
  });
}

/** Fills an empty session folder. */
export async function rebuildStore(startContext: StartContext, baseline: Baseline, packs: Uint8Array[]): Promise<void> {
  const { location, history, format } = baseline.origin;
  const store = new GitStore(startContext.folder, format, startContext.signal).initialize();
  const unpack = async () => {
    for (const pack of packs) {
      // Git slows with thousands of packs, and takes long to write thousands of loose objects.
      await store.git(pack.length > MAX_UNPACKED_BYTES ? ['index-pack', '--stdin'] : ['unpack-objects', '-q'], {
        input: pack,
      });
    }
  };
  const commit = history.at(-1);
  if (!location || !commit) return unpack();
  try {
    await withRepository(startContext, location, history, async (importContext) => {
      await copyHistory(store, importContext.repository, history);
      await keepCloneRefs(importContext, history);
      await unpack();
      for (const tree of new Set([baseline.tree, baseline.startTree])) await validateTree(importContext, tree);
    });
  } catch (error) {
    if (!(error instanceof CannotBegin)) throw error;
    throw new Blocked({ kind: 'rebuild_failed', cause: error.reason, location, commit });
  }
}
