// Makes the commits that Hubo delivers, exactly as the user's git would have made them.

import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { Caveats, GitSettings, RawPath, Signature, StoredCommit } from '../../protocol/repository/git.ts';
import { convert, isAttributesFile } from './conversion.ts';
import type { GitStore } from './git-store.ts';
import { mergeFile } from './merge.ts';
import { aboutPaths, within } from './paths.ts';
import {
  type Difference,
  differences,
  type Edit,
  EXECUTABLE,
  editTree,
  FILE,
  reversed,
  sameEntry,
  writeCommit,
} from './trees.ts';

export const NO_CAVEATS: Caveats = { largeFiles: [], refusals: [], limitations: [] };

export const UNCOMMITTED_WORK = 'Uncommitted work';

export function signatureFor({ name, email }: GitSettings, message: string): Signature {
  return { name, email, message, epochSeconds: Math.floor(Date.now() / 1000) };
}

/** Commits what changed since the session's start. If git would see no change, it gives the start's own commit. */
export async function commitSnapshot(
  store: GitStore,
  baseline: Baseline,
  snapshot: string,
  signature: Signature,
): Promise<StoredCommit> {
  const { stored: start, nested, overlooked: hiddenEdits = [], settings } = baseline.origin;
  const [isNested, isHidden] = [within(nested), within(hiddenEdits)];
  const [changes, asStored] = await Promise.all([
    differences(store, baseline.startTree, snapshot),
    differences(store, baseline.startTree, start.tree),
  ]);
  const outer = changes.filter(({ path }) => !isNested(path));
  const touched = new Set(outer.map(({ path }) => path));
  const untracked = reversed(asStored.filter(({ path, after }) => !after && !isNested(path) && !isHidden(path)));
  const leftOut = untracked.filter(({ path }) => !touched.has(path));
  // Git obeys an attributes file whether or not it is tracked.
  const attributes = leftOut.filter(({ path }) => isAttributesFile(path));
  const asGitStores = async (tree: string, edits: Edit[]) =>
    convert(store, settings, await editTree(store, tree, attributes), edits);

  const needed = untracked.filter(({ path }) => touched.has(path));
  const parent = needed.length
    ? await withUntracked(store, baseline, await asGitStores(start.tree, needed), signature)
    : start;
  const { own, inseparable, replaced } = await rebaseChanges(store, outer, asStored, hiddenEdits);
  const { edits, largeFiles, refusals, limitations } = await asGitStores(parent.tree, own);
  const isExact =
    !asStored.length && changes.every(({ after }, index) => sameEntry(after, edits[index]?.after ?? null));
  const tree = isExact && edits.length === changes.length ? snapshot : await editTree(store, parent.tree, edits);
  const caveats = {
    largeFiles: [...parent.largeFiles, ...largeFiles],
    refusals: [...parent.refusals, ...refusals, ...aboutPaths('exposes_hidden_edits', inseparable)],
    limitations: [
      ...parent.limitations,
      ...limitations,
      ...aboutPaths('unseen_files_replaced', replaced),
      ...aboutPaths(
        'nested_changes_not_committed',
        changes.flatMap(({ path }) => (isNested(path) ? path : [])),
      ),
      ...aboutPaths(
        'untracked_files_left_out',
        leftOut.map(({ path }) => path),
      ),
    ],
  };
  if (tree === start.tree) return { ...start, ...caveats };
  const commit = await writeCommit(store, tree, parent.commit, signature);
  return { commit, tree, sessionCommits: [...(start.sessionCommits ?? []), commit], ...caveats };
}

/** The start's commit with the untracked files that the change touches, so that the commit after it is exactly the change. */
async function withUntracked(
  store: GitStore,
  { origin: { stored: start, history, settings } }: Baseline,
  { edits, largeFiles, refusals, limitations }: Caveats & { edits: Edit[] },
  signature: Signature,
): Promise<StoredCommit> {
  const files = edits.map(({ path, after }) => ({
    path,
    after: after?.mode === EXECUTABLE && !settings.fileMode ? { ...after, mode: FILE } : after,
  }));
  const tree = await editTree(store, start.tree, files);
  const parent = start.isUncommittedWork ? (history.at(-1) ?? null) : start.commit;
  const paths = files.map(({ path }) => path);
  return {
    commit: await writeCommit(store, tree, parent, { ...signature, message: UNCOMMITTED_WORK }),
    tree,
    largeFiles: [...start.largeFiles, ...largeFiles],
    refusals: [...start.refusals, ...refusals],
    limitations: [...start.limitations, ...limitations, ...aboutPaths('untracked_files_committed', paths)],
  };
}

/** Rebases changes onto the start's commit. `asStored` is how that commit differs from the files that the roles were given. */
async function rebaseChanges(store: GitStore, changes: Difference[], asStored: Difference[], hiddenEdits: RawPath[]) {
  const committed = new Map(asStored.map(({ path, after }) => [path, after]));
  const hasHiddenEdits = within(hiddenEdits);
  const found = { own: [] as Edit[], inseparable: [] as RawPath[], replaced: [] as RawPath[] };
  for (const { path, before, after } of changes) {
    const stored = committed.get(path);
    if (!before && stored) found.replaced.push(path);
    if (before && after && stored !== undefined && hasHiddenEdits(path)) {
      const merged = await mergeFile(store, stored, before, after);
      if (merged === 'conflict') found.inseparable.push(path);
      else found.own.push({ path, after: merged });
      continue;
    }
    // The modes on the user's disk may mean nothing, so a file keeps its committed one unless a role changed it.
    const mode = before?.mode === after?.mode ? stored?.mode : undefined;
    found.own.push({ path, after: after && mode ? { ...after, mode } : after });
  }
  return found;
}
