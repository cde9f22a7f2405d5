// The user's working tree, and how their own git would see it: as changes to the last commit.

import type { GitSettings, RawPath, StoredCommit } from '../../protocol/repository/git.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { NO_CAVEATS, signed } from '../git/commits.ts';
import { convert } from '../git/conversion.ts';
import { together } from '../git/disk.ts';
import { copyHistory } from '../git/history.ts';
import { aboutPaths, within } from '../git/paths.ts';
import { type Difference, differences, editTree, emptyTree, FILE, LINK, sameEntry, writeCommit } from '../git/trees.ts';
import { committedTree, type Intake } from './committed-tree.ts';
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
  overlooked: RawPath[];
  limitations: RepositoryLimitation[];
}

/** Fills an empty store. `head` is null in a repository with no commit. */
export async function readWorkingTree(
  intake: Intake,
  settings: GitSettings,
  head: string | null,
): Promise<WorkingTree> {
  const { store } = intake;
  const listing = await fillStore(intake, head);
  const { links, limitations } = listing;
  const [hashed, headTree] = await together(
    hashedTree(intake),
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
      overlooked: [],
      limitations,
    };
  }

  const committed = head ? (await committedTree(intake, head)).tree : headTree;
  const tree = await storeWorkingTree(intake, hashed, committed);
  const isSkipped = within(listing.skipped);
  const different = (await differences(store, committed, tree)).filter(({ path }) => !isSkipped(path));
  const unchanged = await unchangedForGit(listing, different);
  const overlooked = different.flatMap(({ path }) =>
    listing.overlooked.has(path) && !unchanged.has(path) ? path : [],
  );
  const withModes = different.flatMap((change) =>
    listing.overlooked.has(change.path) ? [] : withGitsMode(change, settings),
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
    storedTree === headTree ? head : await writeCommit(store, storedTree, head, signed(settings, 'Uncommitted work'));
  caveats.limitations.push(
    ...aboutPaths(
      'untracked_files_committed',
      listing.untracked.filter((path) => !isNested(path)),
    ),
    ...aboutPaths('hidden_edits_not_committed', overlooked),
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
    overlooked,
    limitations,
  };
}

/** Copies the history while it lists and hashes the files. A refusal does not wait for that copy. */
async function fillStore(intake: Intake, head: string | null): Promise<Listing> {
  const refused = new AbortController();
  const store = intake.store.until(AbortSignal.any([intake.signal, refused.signal]));
  const readFiles = async () => {
    try {
      const listing = await listWorkingTree(intake);
      await hashWorkingTree(intake, listing.files);
      return listing;
    } catch (error) {
      refused.abort(error);
      throw error;
    }
  };
  const [listing] = await together(readFiles(), copyHistory(store, intake.repository, head ? [head] : []));
  return listing;
}

function withGitsMode(change: Difference, { fileMode }: GitSettings): Difference {
  const { before, after } = change;
  if (fileMode || !after || [before?.mode, after.mode].includes(LINK)) return change;
  return { ...change, after: { ...after, mode: before?.mode ?? FILE } };
}
