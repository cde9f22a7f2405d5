// Whether the repository at a session's path is still the one that it began in, and in a state to be written to.

import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Baseline, Origin } from '../../protocol/repository/baseline.ts';
import type { ApplyConflict, GitOperation } from '../../protocol/repository/plans.ts';
import type { GitStore } from '../git/git-store.ts';
import { orNull, type Repository, repositoryAt, usersGit } from '../git/repository.ts';
import { waitForAll } from '../git/system/disk.ts';

/** What git keeps in its directory while each operation is under way. `git am` shares a folder with the rebase. */
const OPERATIONS: [file: string, GitOperation][] = [
  ['rebase-apply/applying', 'am'],
  ['rebase-merge', 'rebase'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
  ['BISECT_LOG', 'bisect'],
];

/** Notes where the user is as a session starts. A follow-up still belongs to the earlier session's repository. */
export async function withDestination(baseline: Baseline): Promise<Baseline> {
  const { origin } = baseline;
  if (!origin.workTree) return baseline;
  const [checkedOut, commonDir] = await waitForAll(
    checkedOutIn(origin.workTree),
    ask(origin.workTree, 'rev-parse', '--git-common-dir'),
  );
  if (!checkedOut || !commonDir) return baseline;
  const identity = origin.identity ?? identityOf(resolve(origin.workTree, commonDir));
  return { ...baseline, origin: { ...origin, checkedOut, identity } };
}

/** Why nothing may be written in the working tree now. A user who asks for it may have another branch or a new clone. */
export async function obstacleToApply(
  store: GitStore,
  origin: Origin,
  location: string,
  isAsked: boolean,
): Promise<ApplyConflict | null> {
  const { checkedOut: atStart } = origin;
  const [repository, gitDir, now] = await waitForAll(
    repositoryAt(location),
    ask(location, 'rev-parse', '--absolute-git-dir'),
    checkedOutIn(location),
  );
  if (!repository || !gitDir) return { kind: 'repository_gone', location };
  const kinship = await kinshipOf(store, origin, repository);
  if (kinship === 'unrelated') return { kind: 'another_repository', location };
  const [, operation] = OPERATIONS.find(([file]) => existsSync(resolve(gitDir, file))) ?? [];
  if (operation) return { kind: 'operation_under_way', operation };
  if (isAsked) return null;
  if (kinship === 'clone') return { kind: 'another_clone', location };
  return atStart && now && now !== atStart ? { kind: 'another_branch', atStart, now } : null;
}

export async function kinshipOf(
  store: GitStore,
  { identity, history }: Origin,
  repository: Repository,
): Promise<'same' | 'clone' | 'unrelated'> {
  const { inode, createdAtMs } = statOfFolder(repository.commonDir);
  const mayBeSame = !identity || (identity.inode === inode && (identity.createdAtMs ?? createdAtMs) === createdAtMs);
  // An inode's number alone proves nothing, since a new folder often gets that of the one just removed.
  if (mayBeSame && (identity?.createdAtMs || !history.length)) return 'same';
  if (!(await knownCommits(store, repository, history)).length) return 'unrelated';
  return mayBeSame ? 'same' : 'clone';
}

/** Those of `history` that the repository has. If it lacks one, those of all their ancestors that it has. */
export async function knownCommits(store: GitStore, repository: Repository, history: string[]): Promise<string[]> {
  const among = async (commits: string[]): Promise<string[]> => {
    const input = commits.map((id) => `${id}\n`).join('');
    return (
      (await repository.git(['cat-file', '--batch-check'], { input })).toString().match(/^\w+(?= commit )/gm) ?? []
    );
  };
  const known = await among(history);
  return known.length === history.length ? known : among((await store.line(['rev-list', ...history])).split('\n'));
}

function identityOf(commonDir: string): Origin['identity'] {
  const { inode, createdAtMs, changedAtMs } = statOfFolder(commonDir);
  // Where the disk keeps no time of creation, Node gives that of the last change, or zero.
  return { inode, createdAtMs: createdAtMs && createdAtMs !== changedAtMs ? createdAtMs : null };
}

function statOfFolder(folder: string): { inode: number; createdAtMs: number; changedAtMs: number } {
  const { ino, birthtimeMs, ctimeMs } = statSync(folder);
  return { inode: ino, createdAtMs: birthtimeMs, changedAtMs: ctimeMs };
}

/** The branch's name, or the commit of a detached `HEAD`. */
async function checkedOutIn(root: string): Promise<string | null> {
  return (await ask(root, 'branch', '--show-current')) || ask(root, 'rev-parse', 'HEAD');
}

async function ask(cwd: string, ...args: string[]): Promise<string | null> {
  return (await usersGit(args, { cwd }).catch(orNull))?.toString().replace(/\n$/, '') ?? null;
}
