// The user's working tree, and how their own git would see it: as changes to the last commit.

import type { GitSettings, RawPath, StoredCommit } from '../../protocol/repository/git.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { NO_CAVEATS, signatureFor } from '../git/commits.ts';
import { convert } from '../git/conversion.ts';
import { waitForAll } from '../git/disk.ts';
import { copyHistory } from '../git/history.ts';
import { aboutPaths, within } from '../git/paths.ts';
import { type Difference, differences, editTree, emptyTree, FILE, LINK, sameEntry, writeCommit } from '../git/trees.ts';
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
  const { edits, ...caveats } = await convert(
    store,
    settings,
    committed,
    withModes.filter(({ path }) => !unchanged.has(path)),
  );
  const onlyModes = withModes.flatMap(({ before, after, ...paths }) =>
    before && after && unchanged.has(paths.path) && before.mode !== LINK
      ? { ...paths, before, after: { ...before, mode: after.mode } }
      : [],
  );
  const changes = [...edits, ...onlyModes].filter(({ before, after }) => !sameEntry(before, after));

  const inner = [...listing.repositories.keys()].flatMap((prefix) => (prefix ? prefix.slice(0, -1) : []));
  const nested = [...new Set([...links.map(({ path }) => path), ...inner])];
  const isNested = within(nested);
  const storedTree = await editTree(store, committed, [...changes.filter(({ path }) => !isNested(path)), ...links]);
  const commit =
    storedTree === headTree
      ? head
      : await writeCommit(store, storedTree, head, signatureFor(settings, 'Uncommitted work'));
  caveats.limitations.push(
    ...aboutPaths(
      'untracked_files_committed',
      listing.untracked.filter((path) => !isNested(path)),
    ),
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
    stored: { commit, tree: storedTree, ...caveats },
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

function withGitMode(change: Difference, { fileMode }: GitSettings): Difference {
  const { before, after } = change;
  if (fileMode || !after || [before?.mode, after.mode].includes(LINK)) return change;
  return { ...change, after: { ...after, mode: before?.mode ?? FILE } };
}
