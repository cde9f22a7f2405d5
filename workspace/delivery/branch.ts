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
import { isShortage, waitForAll } from '../git/disk.ts';
import type { GitStore } from '../git/git-store.ts';
import { localPath, remoteGit } from '../git/remote.ts';
import { complaintOf, openRepository, orNull, type Repository, resolveRevision } from '../git/repository.ts';
import { readBlob } from '../git/trees.ts';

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
    return noBranch({ kind: 'nothing_to_store' }, plan.limitations.slice(stored.limitations.length));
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
    const [blocker] = await waitForAll(
      resolveRevision(repository, 'refs/heads/hubo'),
      sendCommit(store, repository, plan, history),
    );
    const branch = blocker ? `hubo-${sessionId}` : usual;
    await createBranch(repository, branch, plan.commit);
    const renamed: RepositoryLimitation[] = blocker ? [{ kind: 'branch_renamed', branch, usualBranch: usual }] : [];
    return { branch, limitations: [...plan.limitations, ...renamed] };
  } catch (error) {
    if (error instanceof CannotBegin) return noBranch({ kind: 'repository_gone', location });
    if (error instanceof Error && 'syscall' in error && !isShortage(error))
      return noBranch({ kind: 'write_failed', complaint: error.message });
    return noBranch({ kind: 'write_failed', complaint: complaintOf(error) });
  }
}

async function sendCommit(
  store: GitStore,
  repository: Repository,
  plan: StoredCommit & { commit: string },
  history: string[],
): Promise<void> {
  let shared = await commitsIn(repository, history);
  // The user may have rewritten their history and pruned the old commits. The branch then brings them back.
  const wasPruned = shared.length < history.length;
  if (wasPruned) shared = await commitsIn(repository, (await store.line(['rev-list', ...history])).split('\n'));
  const input = [plan.commit, ...shared.map((commit) => `^${commit}`), ''].join('\n');
  const pack = await store.git(['pack-objects', '--quiet', '--revs', '--stdout', '--window=0'], { input });
  await repository.git(['-c', 'core.fsync=objects', '-c', 'core.fsyncMethod=batch', 'unpack-objects', '-q'], {
    input: pack,
  });
  if (wasPruned) await repository.git(['rev-list', '--quiet', '--objects', plan.commit, '--not', '--all']);

  for (const { sha256, blob } of plan.largeFiles) {
    const path = join(repository.commonDir, 'lfs/objects', sha256.slice(0, 2), sha256.slice(2, 4), sha256);
    if (existsSync(path)) continue;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(`${path}.hubo`, await readBlob(store, blob), { flush: true });
    await rename(`${path}.hubo`, path);
  }
}

async function commitsIn(repository: Repository, commits: string[]): Promise<string[]> {
  const answers = await repository.git(['cat-file', '--batch-check'], {
    input: commits.map((id) => `${id}\n`).join(''),
  });
  return answers.toString().match(/^\w+(?= commit )/gm) ?? [];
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
