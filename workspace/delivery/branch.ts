// Delivers a session's commit as a branch, and touches nothing else in the user's repository.

import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isUrl } from '../../protocol/api/request.ts';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { StoredCommit } from '../../protocol/repository/git.ts';
import type { NoBranchCause, RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import type { BranchPlan } from '../../protocol/repository/plans.ts';
import { CannotBegin } from '../../service/errors.ts';
import { commitSnapshot, signatureFor } from '../git/commits.ts';
import type { GitStore } from '../git/git-store.ts';
import { localPath, remoteGit } from '../git/remote.ts';
import { complaintOf, openRepository, orNull, type Repository, resolveRevision } from '../git/repository.ts';
import { isShortage } from '../git/system/disk.ts';
import { ProgramFailed } from '../git/system/launcher.ts';
import { retryBesideUser } from '../git/system/retry.ts';
import { readBlob } from '../git/trees.ts';
import { kinshipOf, knownCommits } from './destination.ts';

export async function planBranch(
  store: GitStore,
  baseline: Baseline,
  snapshot: string,
  message: string,
): Promise<BranchPlan | null> {
  if (snapshot === baseline.startTree) return null;
  const signature = signatureFor(baseline.origin.settings, message);
  const stored = await commitSnapshot(store, baseline, snapshot, signature);
  return { ...stored, commit: stored.commit ?? baseline.origin.head, snapshot, signature };
}

export async function makeBranch(
  store: GitStore,
  baseline: Baseline,
  sessionId: string,
  plan: BranchPlan,
): Promise<{ branch: string | null; limitations: RepositoryLimitation[] }> {
  const { location, stored, history } = baseline.origin;
  const noBranch = (cause: NoBranchCause, more: RepositoryLimitation[] = []) => ({
    branch: null,
    limitations: [{ kind: 'no_branch' as const, cause }, ...more],
  });
  if (!location) return noBranch({ kind: 'no_repository' });
  if (plan.refusals.length) return noBranch({ kind: 'commit_refused', refusals: plan.refusals });
  if (plan.tree === stored.tree)
    return noBranch(
      { kind: 'nothing_to_store' },
      plan.limitations.slice(stored.limitations.length).filter(({ kind }) => !kind.startsWith('untracked_files')),
    );
  // A store that was rebuilt since the plan was made has the snapshot, but not yet the commit.
  if (!(await store.git(['cat-file', '-e', plan.commit]).catch(orNull)))
    await commitSnapshot(store, baseline, plan.snapshot, plan.signature);

  const usual = `hubo/${sessionId}`;
  const folder = localPath(location);
  try {
    if (!folder) {
      if (plan.largeFiles.length) return noBranch({ kind: 'lfs_upload_needed' });
      const args = [
        'push',
        '--quiet',
        '--no-verify',
        '--no-signed',
        '--',
        location,
        `${plan.commit}:refs/heads/${usual}`,
      ];
      await remoteGit(location, args, { env: { GIT_DIR: store.gitDir } });
      return { branch: usual, limitations: plan.limitations };
    }
    // A push would run the repository's hooks.
    const repository = await openRepository(folder);
    if (!isUrl(location) && repository.root !== location) return noBranch({ kind: 'repository_gone', location });
    const isBlocked = await resolveRevision(repository, 'refs/heads/hubo');
    const branch = isBlocked ? `hubo-${sessionId}` : usual;
    if (!isUrl(location) && (await kinshipOf(store, baseline.origin, repository)) === 'unrelated')
      return noBranch({ kind: 'another_repository', location });
    await sendLargeFiles(store, repository, plan);
    await retryBesideUser(
      () =>
        withCommitKept(store, repository, plan.commit, history, () => createBranch(repository, branch, plan.commit)),
      (error) => error instanceof ProgramFailed && !isShortage(error),
    );
    const renamed: RepositoryLimitation[] = isBlocked ? [{ kind: 'branch_renamed', branch, usualBranch: usual }] : [];
    return { branch, limitations: [...plan.limitations, ...renamed] };
  } catch (error) {
    if (error instanceof CannotBegin) return noBranch({ kind: 'repository_gone', location });
    if (error instanceof Error && 'syscall' in error && !isShortage(error))
      return noBranch({ kind: 'write_failed', complaint: error.message });
    return noBranch({ kind: 'write_failed', complaint: complaintOf(error) });
  }
}

/** Sends the commit as `git fetch` would: in a pack that `git gc` must keep until `refer` has made a ref to it. */
async function withCommitKept(
  store: GitStore,
  repository: Repository,
  commit: string,
  history: string[],
  refer: () => Promise<void>,
): Promise<void> {
  const known = await knownCommits(store, repository, history);
  const shared = await reachableAmong(repository, known);
  // The store has only the latest commits, and git refuses to exclude one that it lacks.
  const inStore = shared.every((id) => known.includes(id)) ? null : await store.line(['rev-list', ...history]);
  const input = [commit, ...shared.flatMap((id) => (inStore?.includes(id) === false ? [] : `^${id}`)), ''].join('\n');
  const pack = await store.git(['pack-objects', '--quiet', '--revs', '--stdout', '--window=0'], { input });
  const answer = await repository.git(['index-pack', '--stdin', '--keep=hubo'], { input: pack });
  try {
    if (history.some((id) => !shared.includes(id)))
      await repository.git(['rev-list', '--quiet', '--objects', commit, '--not', ...shared]);
    await refer();
  } finally {
    const name = answer.toString().trim().split('\t')[1];
    await rm(join(repository.commonDir, `objects/pack/pack-${name}.keep`), { force: true });
  }
}

/**
 * The latest of these commits and their ancestors that a ref leads to. The user may have rewritten their history, and
 * git may prune the old commits at any moment, so the branch must bring those along.
 */
async function reachableAmong(repository: Repository, commits: string[]): Promise<string[]> {
  if (!commits.length) return [];
  const args = ['rev-list', '--ignore-missing', '--boundary', '--stdin', '--not', '--all'];
  const lines = (await repository.git(args, { input: `${commits.join('\n')}\n` })).toString().split('\n');
  const unreachable = new Set(lines);
  const boundary = lines.flatMap((line) => (line.startsWith('-') ? line.slice(1) : []));
  return [...new Set([...commits.filter((id) => !unreachable.has(id)), ...boundary])];
}

async function sendLargeFiles(store: GitStore, repository: Repository, plan: StoredCommit): Promise<void> {
  for (const { sha256, blob } of plan.largeFiles) {
    const path = join(repository.commonDir, 'lfs/objects', sha256.slice(0, 2), sha256.slice(2, 4), sha256);
    if (existsSync(path)) continue;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(`${path}.hubo`, await readBlob(store, blob), { flush: true });
    await rename(`${path}.hubo`, path);
  }
}

/** Never moves a branch: after an earlier attempt made it, the user may have built on it. */
async function createBranch(repository: Repository, branch: string, commit: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  // Only an attempt that was killed can have left a lock on a name that is this session's own.
  await rm(join(repository.commonDir, `${ref}.lock`), { force: true }).catch(() => {});
  try {
    await repository.git(['-c', 'core.fsync=reference', 'update-ref', '-m', 'hubo: deliver', ref, commit, '']);
  } catch (error) {
    if (!(await repository.git(['merge-base', '--is-ancestor', commit, ref]).catch(orNull))) throw error;
  }
}
