// Makes a session's git store again on a single machine, where no packs are kept, after its folder was deleted.

import type { Baseline } from '../../protocol/repository/baseline.ts';
import { Blocked } from '../../service/errors.ts';
import { GitStore } from '../git/git-store.ts';
import { orNull } from '../git/repository.ts';
import { writeTree } from '../git/trees.ts';
import type { Remains } from '../workspace.ts';
import { objectsAtStart } from './named-objects.ts';
import { rebuildStore } from './packs.ts';
import type { StartContext } from './start-types.ts';

/** Fills an empty session folder. Throws `Blocked` unless every object that the session needs is back, by its id. */
export async function restoreStore(startContext: StartContext, baseline: Baseline, remains: Remains): Promise<void> {
  const { folder, signal } = startContext;
  const { diff, objects } = remains;
  const lost = new Blocked({ kind: 'workspace_lost', folder, hasDiff: diff.length > 0 });
  await rebuildStore(startContext, baseline, []).catch((error) => {
    throw error instanceof Blocked ? lost : error;
  });
  const store = new GitStore(folder, baseline.origin.format, signal);
  if (diff.length) await applyDiff(store, baseline.tree, diff).catch(orNull);
  const input = `${[...objectsAtStart(baseline), ...objects].join('\n')}\n`;
  if (/ missing$/m.test(await store.line(['cat-file', '--batch-check'], { input }))) throw lost;
}

function applyDiff(store: GitStore, tree: string, diff: Uint8Array): Promise<string> {
  return store.withTemporary(async (index) => {
    await store.git(['read-tree', tree], { index });
    await store.git(['apply', '--cached', '--whitespace=nowarn'], { index, input: diff });
    return writeTree(store, { index });
  });
}
