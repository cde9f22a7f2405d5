// Finds the trees that a session starts from: a working tree, a commit, a range, an earlier session, or nothing.

import { join } from 'node:path';
import { isUrl } from '../../protocol/api/request.ts';
import type { Origin } from '../../protocol/repository/baseline.ts';
import { CannotBegin } from '../../service/errors.ts';
import { NO_CAVEATS, signatureFor } from '../git/commits.ts';
import { GitStore } from '../git/git-store.ts';
import { copyHistory, unreadable } from '../git/history.ts';
import { aboutPaths } from '../git/paths.ts';
import { keepCloneRefs } from '../git/refs.ts';
import { cloneRepository, localPath, publicUrl } from '../git/remote.ts';
import {
  openRepository,
  orNull,
  PLAIN_SETTINGS,
  type Repository,
  readSettings,
  resolveRevision,
} from '../git/repository.ts';
import { remove, waitForAll } from '../git/system/disk.ts';
import { editTree, emptyTree, reversed, writeCommit } from '../git/trees.ts';
import type { Source } from '../workspace.ts';
import { committedTree, type ImportContext, validateTree } from './committed-tree.ts';
import { followUp } from './follow-up.ts';
import { commitStaged, parentOf } from './review-targets.ts';
import type { Start, StartContext } from './start-types.ts';
import { readWorkingTree } from './uncommitted.ts';

type Place = Pick<Origin, 'location' | 'workTree' | 'hidden' | 'format' | 'settings' | 'unapplied'>;

/** Fills the session's store. Throws `CannotBegin`. */
export async function findStart(startContext: StartContext, source: Source): Promise<Start> {
  const { from, review } = source;
  const target = typeof review === 'object' ? review : null;
  const range = target && 'base' in target ? target : null;
  const single = target && 'commit' in target ? target.commit : undefined;
  const isStaged = target && 'staged' in target;
  const earlier = from?.baseline.origin.location;
  // A review that follows a session with no change of its own, such as another review, reads the repository again.
  // The exception is when that session started from an earlier session's work, which is not in the working tree.
  const rereadsRepository =
    range ||
    single ||
    isStaged ||
    (review && from?.tree === from?.baseline.startTree && !from?.baseline.origin.isInherited);
  if (from && earlier && !rereadsRepository) return followUp(startContext, from, review);
  const repo = source.repo ?? earlier;
  if (!repo) return emptyStart(startContext);

  const revisions = [source.ref, range?.base, range?.head, single].filter((revision) => revision !== undefined);
  return withRepository(startContext, repo, revisions, async (importContext) => {
    const { repository, url } = importContext;
    const tip = single ?? range?.head ?? source.ref;
    const [settings, commit] = await waitForAll(readSettings(repository), findCommit(repository, tip ?? 'HEAD'));
    const place: Place = {
      location: url ? publicUrl(url) : repository.root,
      workTree: repository.bare ? null : repository.root,
      hidden: foldersOf(importContext),
      format: repository.format,
      settings,
      unapplied: [],
    };
    if (isStaged && (commit || !tip)) return stagedStart(importContext, place, commit);
    if (!tip && !range && !repository.bare) return workingTreeStart(importContext, place, commit, review);
    if (!commit) throw notFound(tip ?? 'HEAD');
    if (single) return commitStart(importContext, place, await parentOf(repository, commit), commit);
    return commitStart(importContext, place, range ? await mergeBase(repository, range.base, commit) : commit, commit);
  });
}

/** Opens or clones a repository, and makes an empty store for it. */
export async function withRepository<T>(
  startContext: StartContext,
  repo: string,
  revisions: string[],
  use: (importContext: ImportContext) => Promise<T>,
): Promise<T> {
  const { folder, limits, signal } = startContext;
  const clone = join(folder, 'clone');
  const url = isUrl(repo) ? repo : undefined;
  try {
    const repository = url
      ? await cloneRepository({ url, folder: clone, revisions, maxMegabytes: limits.repositoryMegabytes, signal })
      : await openRepository(repo, signal);
    // The path that was allowed may be a link, or a folder inside a larger repository.
    if (!url && !(await startContext.mayUse(repository.root))) {
      throw new CannotBegin({ kind: 'repository_not_allowed', path: repo });
    }
    return await use({
      ...startContext,
      url,
      repository,
      store: new GitStore(folder, repository.format, signal).initialize(),
    });
  } finally {
    await remove(clone);
  }
}

async function workingTreeStart(
  importContext: ImportContext,
  place: Place,
  commit: string | null,
  review: Source['review'],
): Promise<Start> {
  const { tree, committed, changes, stored, nested, hiddenEdits, limitations } = await readWorkingTree(
    importContext,
    place.settings,
    commit,
  );
  const origin = {
    ...place,
    history: commit ? [commit] : [],
    stored,
    nested,
    overlooked: hiddenEdits,
    rulesTree: review ? committed : tree,
  };
  if (review !== 'uncommitted')
    return { tree, startTree: tree, head: stored.tree === tree ? stored.commit : null, limitations, origin };
  // Both sides of a changed file are in git's form, or converted line ends would make every line of it differ.
  const [before, after] = await waitForAll(
    editTree(importContext.store, tree, reversed(changes)),
    editTree(importContext.store, tree, changes),
  );
  return {
    tree: before,
    startTree: after,
    head: before === committed && !nested.length ? commit : null,
    limitations,
    origin,
  };
}

/** `base` is null for a root commit. */
async function commitStart(
  importContext: ImportContext,
  place: Place,
  base: string | null,
  tip: string,
): Promise<Start> {
  const history = [...new Set([base ?? tip, tip])];
  await copyHistory(importContext.store, importContext.repository, history);
  await keepCloneRefs(importContext, history);
  return startBetween(importContext, { ...place, history }, base, tip);
}

async function stagedStart(importContext: ImportContext, place: Place, head: string | null): Promise<Start> {
  if (!place.workTree) throw new CannotBegin({ kind: 'no_staged_changes' });
  const history = head ? [head] : [];
  await copyHistory(importContext.store, importContext.repository, history);
  const staged = await commitStaged(importContext, place.settings, head);
  return startBetween(importContext, { ...place, history }, head, staged);
}

/** Both commits must be in the store already. */
async function startBetween(
  importContext: ImportContext,
  place: Place & Pick<Origin, 'history'>,
  given: string | null,
  tip: string,
): Promise<Start> {
  const { store } = importContext;
  const base =
    given ?? (await writeCommit(store, await emptyTree(store), null, signatureFor(place.settings, 'Baseline')));
  const start = await committedTree(importContext, tip);
  const before = base === tip ? start : await committedTree(importContext, base);
  await waitForAll(...[...new Set([start.tree, before.tree])].map((tree) => validateTree(importContext, tree)));
  const stored = { commit: tip, tree: await store.line(['rev-parse', `${tip}^{tree}`]), ...NO_CAVEATS };
  return {
    tree: before.tree,
    startTree: start.tree,
    head: before.submodules.length ? null : base,
    limitations: aboutPaths('unavailable_submodules', [...new Set([...start.absent, ...before.absent])]),
    origin: { ...place, stored, nested: start.submodules, rulesTree: before.tree },
  };
}

async function emptyStart({ folder, signal }: StartContext): Promise<Start> {
  const tree = await emptyTree(new GitStore(folder, 'sha1', signal).initialize());
  const place: Place = {
    location: null,
    workTree: null,
    hidden: [],
    format: 'sha1',
    settings: PLAIN_SETTINGS,
    unapplied: [],
  };
  const origin = { ...place, history: [], stored: { commit: null, tree, ...NO_CAVEATS }, nested: [], rulesTree: tree };
  return { tree, startTree: tree, head: null, limitations: [], origin };
}

async function mergeBase(repository: Repository, base: string, tip: string): Promise<string> {
  const commit = await findCommit(repository, base);
  if (!commit) throw notFound(base);
  const found = await repository.git(['merge-base', commit, tip]).catch(orNull);
  if (found) return found.toString().trim();
  throw new CannotBegin({ kind: 'no_merge_base', base, isShallow: repository.shallow });
}

/** A commit that is pruned just as it is read must not pass for a wrong name, or for a repository with no commit. */
async function findCommit(repository: Repository, revision: string): Promise<string | null> {
  const commit = (await resolveRevision(repository, revision)) ?? (await resolveRevision(repository, revision));
  if (commit || revision !== 'HEAD') return commit;
  if (await repository.git(['rev-parse', '--quiet', '--verify', 'HEAD']).catch(orNull)) {
    await repository.git(['cat-file', '-e', 'HEAD^{commit}']).catch(unreadable(repository));
    return findCommit(repository, revision);
  }
  return null;
}

function notFound(revision: string): CannotBegin {
  return new CannotBegin({ kind: 'revision_not_found', revision });
}

/** A linked worktree's repository lives in another folder of the user's. */
function foldersOf({ repository, url }: ImportContext): string[] {
  if (!url) return [...new Set([repository.root, repository.commonDir.replace(/\/\.git$/, '')])];
  const folder = localPath(url);
  return folder ? [folder] : [];
}
