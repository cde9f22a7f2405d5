// Takes a session's baseline, and refuses a review that has nothing to look at.

import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { CannotBegin } from '../../service/errors.ts';
import { validateCopyPaths } from '../checkout/dependencies.ts';
import { signatureFor } from '../git/commits.ts';
import { waitForAll } from '../git/disk.ts';
import { filesAt, readRepoConfig } from '../git/files.ts';
import { GitStore } from '../git/git-store.ts';
import { aboutPaths, toPathList, toRaw } from '../git/paths.ts';
import { listTree, writeCommit } from '../git/trees.ts';
import type { Source } from '../workspace.ts';
import { describeLayout } from './layout.ts';
import { findStart } from './start.ts';
import { startFolderOf } from './start-folder.ts';
import type { Start, StartContext } from './start-types.ts';

export async function takeBaseline(startContext: StartContext, source: Source): Promise<Baseline> {
  const start = await findStart(startContext, source);
  const { tree, startTree, origin } = start;
  const store = new GitStore(startContext.folder, origin.format, startContext.signal);
  const [aboutTarget, config, files, head] = await waitForAll(
    source.review ? validateTarget(store, start, source.review) : [],
    readRepoConfig(store, origin.rulesTree),
    listTree(store, startTree),
    start.head ?? writeCommit(store, tree, origin.history[0] ?? null, signatureFor(origin.settings, 'Baseline')),
  );
  validateCopyPaths(config.copy ?? [], origin.workTree);
  return {
    tree,
    startTree,
    config,
    startFolder: await startFolderOf(source, origin.workTree),
    layout: describeLayout(files.map(({ path }) => path)),
    limitations: [...start.limitations, ...aboutTarget],
    origin: { ...origin, head },
  };
}

/** Gives a limitation if a part of the target does not exist, and throws if none does. */
async function validateTarget(
  store: GitStore,
  start: Start,
  target: NonNullable<Source['review']>,
): Promise<RepositoryLimitation[]> {
  if (target === 'uncommitted' || 'base' in target) {
    if (start.tree !== start.startTree) return [];
    throw new CannotBegin({ kind: target === 'uncommitted' ? 'no_uncommitted_changes' : 'no_changes_since_base' });
  }
  if (!('paths' in target)) {
    if (('patch' in target ? target.patch : target.text).trim()) return [];
    throw new CannotBegin({ kind: 'blank_target' });
  }
  const unmatched = [];
  for (const path of target.paths) {
    if (!(await filesAt(store, start.origin.workTree, start.startTree, [path])).length) unmatched.push(toRaw(path));
  }
  if (unmatched.length < target.paths.length) return aboutPaths('unmatched_review_paths', unmatched);
  throw new CannotBegin({ kind: 'no_matching_paths', paths: toPathList(unmatched) });
}
