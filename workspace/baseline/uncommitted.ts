// The user's working tree, and how their own git would see it: as changes to the last commit.

import type { GitSettings, RawPath, StoredCommit } from '../../protocol/repository/git.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { CannotBegin } from '../../service/errors.ts';
import { NO_CAVEATS, signatureFor, UNCOMMITTED_WORK } from '../git/commits.ts';
import { convert, isAttributesFile } from '../git/conversion.ts';
import { copyHistory, unreadable } from '../git/history.ts';
import { aboutPaths, within } from '../git/paths.ts';
import { resolveRevision } from '../git/repository.ts';
import { waitForAll } from '../git/system/disk.ts';
import {
  type Difference,
  differences,
  editTree,
  emptyTree,
  FILE,
  LINK,
  removals,
  sameEntry,
  writeCommit,
} from '../git/trees.ts';
import { committedTree, type ImportContext } from './committed-tree.ts';
import { hashedTree, hashWorkingTree, storeWorkingTree } from './hashing.ts';
import { type Listing, listWorkingTree, unchangedForGit } from './working-tree.ts';

export interface WorkingTree {
  /** Its exact bytes. */
  tree: string;
  /** The files of the last commit. */
  committed: string;
  /** What differs from that commit, in the form that git would store. */
  changes: Difference[];
  stored: StoredCommit;
  /** Submodules and nested repositories. */
  nested: RawPath[];
  /** The files whose edits the user hides from git. Those are in `tree`, and in no commit. */
  hiddenEdits: RawPath[];
  limitations: RepositoryLimitation[];
}

/** Fills an empty store. `head` is null in a repository with no commit. */
export async function readWorkingTree(
  importContext: ImportContext,
  settings: GitSettings,
  head: string | null,
): Promise<WorkingTree> {
  const { store } = importContext;
  const listing = await fillStore(importContext, head);
  const { links, limitations } = listing;
  const [hashed, headTree] = await waitForAll(
    hashedTree(importContext),
    head ? store.line(['rev-parse', `${head}^{tree}`]) : emptyTree(store),
    requireWholeCopy(importContext, head),
  );
  const asCommitted = { commit: head, tree: headTree, ...NO_CAVEATS };
  if (hashed === headTree && !links.length) {
    return {
      tree: hashed,
      committed: hashed,
      changes: [],
      stored: asCommitted,
      nested: [],
      hiddenEdits: [],
      limitations,
    };
  }

  const committed = head ? (await committedTree(importContext, head)).tree : headTree;
  const tree = await storeWorkingTree(importContext, hashed, committed);
  const isSkipped = within(listing.skipped);
  const different = (await differences(store, committed, tree)).filter(({ path }) => !isSkipped(path));
  const unchanged = await unchangedForGit(listing, different);
  const hiddenEdits = different.flatMap(({ path }) =>
    listing.hiddenEdits.has(path) && !unchanged.has(path) ? path : [],
  );
  const withModes = different.flatMap((change) =>
    listing.hiddenEdits.has(change.path) ? [] : withGitMode(change, settings),
  );
  const toConvert = withModes.filter(({ path }) => !unchanged.has(path));
  const { edits, ...ofAll } = await convert(store, settings, committed, toConvert);
  const onlyModes = withModes.flatMap(({ before, after, ...paths }) =>
    before && after && unchanged.has(paths.path) && before.mode !== LINK
      ? { ...paths, before, after: { ...before, mode: after.mode } }
      : [],
  );
  const changes = [...edits, ...onlyModes].filter(({ before, after }) => !sameEntry(before, after));

  const inner = [...listing.repositories.keys()].flatMap((prefix) => (prefix ? prefix.slice(0, -1) : []));
  const nested = [...new Set([...links.map(({ path }) => path), ...inner])];
  const isNested = within(nested);
  // Untracked files may be private. Delivery adds those that the change touches, and no others.
  const untracked = new Set(listing.untracked);
  const isTracked = ({ path }: { path: RawPath }) => !untracked.has(path) && !isNested(path);
  const storedTree = await editTree(store, committed, [
    ...changes.filter(isTracked),
    ...removals(listing.untracked.filter((path) => !isNested(path))),
    ...links,
  ]);
  const isUncommittedWork = storedTree !== headTree;
  const commit = isUncommittedWork
    ? await writeCommit(store, storedTree, head, signatureFor(settings, UNCOMMITTED_WORK))
    : head;
  const hasCaveats = Object.values(ofAll).some((list) => list.length);
  const forCaveats = toConvert.filter((change) => isTracked(change) || isAttributesFile(change.path));
  const { edits: _, ...caveats } = await convert(store, settings, committed, hasCaveats ? forCaveats : []);
  caveats.limitations.push(
    ...aboutPaths('hidden_edits_not_committed', hiddenEdits),
    ...aboutPaths(
      'nested_files_not_committed',
      nested.filter((folder) => changes.some(({ path }) => path.startsWith(`${folder}/`))),
    ),
  );
  return {
    tree,
    committed,
    changes,
    stored: { commit, tree: storedTree, isUncommittedWork, ...caveats },
    nested,
    hiddenEdits,
    limitations,
  };
}

/** Copies the history while it lists and hashes the files. If the files are refused, the copy is aborted. */
async function fillStore(importContext: ImportContext, head: string | null): Promise<Listing> {
  const refused = new AbortController();
  const store = importContext.store.withSignal(AbortSignal.any([importContext.signal, refused.signal]));
  const readFiles = async () => {
    try {
      const listing = await listWorkingTree(importContext);
      await hashWorkingTree(importContext, listing.files);
      return listing;
    } catch (error) {
      refused.abort(error);
      throw error;
    }
  };
  const [listing] = await waitForAll(readFiles(), copyHistory(store, importContext.repository, head ? [head] : []));
  return listing;
}

/** If the user amended their commit meanwhile, git may have pruned a part of it before that was copied. */
async function requireWholeCopy({ store, repository }: ImportContext, head: string | null): Promise<void> {
  if ((await resolveRevision(repository, 'HEAD')) === head) return;
  if (!head) throw new CannotBegin({ kind: 'repository_unreadable', path: repository.root, complaint: 'HEAD moved' });
  await store.git(['rev-list', '--quiet', '--objects', head]).catch(unreadable(repository));
}

function withGitMode(change: Difference, { fileMode }: GitSettings): Difference {
  const { before, after } = change;
  if (fileMode || !after || [before?.mode, after.mode].includes(LINK)) return change;
  return { ...change, after: { ...after, mode: before?.mode ?? FILE } };
}
