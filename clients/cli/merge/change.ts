// The change of a session and those that it follows up, staged in a working tree of its own.

import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Session } from '../../../protocol/api/session.ts';
import { MODES } from '../../../protocol/ledger/modes.ts';
import { ApiError, type Client } from '../../client.ts';
import { CommandError, EXIT } from '../exit.ts';
import { open } from '../session/find.ts';
import { askGit, commitOf, git, ProgramRefused, pathsFrom } from './programs.ts';

export interface Change {
  client: Client;
  session: Session;
  /** It and the sessions that it follows up, the oldest first, as far back as they still exist. */
  chain: Session[];
  /** Their ids, and that of a deleted session before them. */
  ids: string[];
  /** The user's working tree. */
  root: string;
}

export async function openChange(idPrefix: string): Promise<Change> {
  const { client, session } = await open(idPrefix);
  const { id, mode, status, repo } = session;
  if (!MODES[mode].delivers) throw new CommandError(`Session ${id} is a review, which has no change to commit.`);
  if (status !== 'agreed') {
    const remedy = status === 'cancelled' ? ` \`hubo apply ${id}\` puts its work in the working tree.` : '';
    throw new CommandError(`Session ${id} is ${status}, and only an agreed change is committed.${remedy}`);
  }
  const [chain, ids] = [[session], [id]];
  for (let earlier = session.from; earlier; ) {
    ids.push(earlier);
    const found: Session | undefined = await client.get(earlier).catch((error) => {
      if (!(error instanceof ApiError && error.problem.status === 404)) throw error;
      return undefined;
    });
    if (found) chain.unshift(found);
    earlier = found?.from;
  }
  // A session on a URL, or on another machine's folder, is committed in the clone that the user is in.
  const folder = repo?.startsWith('/') && existsSync(repo) ? repo : process.cwd();
  const root = rootOf(folder);
  if (!isCloneFor(session, root, folder === repo)) {
    throw new CommandError(
      `Session ${id} ran on ${repo}, and ${root} holds another repository: it has neither the commit that the session ` +
        'began at nor a remote with that address. Run this in a clone of that repository, after `git fetch`.',
      EXIT.notDelivered,
    );
  }
  return { client, session, chain, ids, root };
}

function isCloneFor({ repo, result }: Session, root: string, isAtItsPath: boolean): boolean {
  // A repository that had no commit yet can be told only by its path.
  if (result?.baseCommit ? commitOf(root, result.baseCommit) : isAtItsPath) return true;
  const remotes = git(root, ['remote']).split('\n').filter(Boolean);
  return !!repo && remotes.some((name) => addressOf(git(root, ['remote', 'get-url', '--', name])) === addressOf(repo));
}

/** The host and path, which are the same over HTTPS and SSH. */
function addressOf(url: string): string {
  return url
    .replace(
      /^\w+:\/\/(?:[^/]*@)?([^/:]*)(?::\d+)?|^(?:[^/]*@)?([^/:]+):\/?/,
      (_, host, sshHost) => host ?? `${sshHost}/`,
    )
    .replace(/(\.git)?\/*$/, '')
    .toLowerCase();
}

export function rootOf(folder: string): string {
  const root = askGit('.', '-C', folder, 'rev-parse', '--show-toplevel');
  if (!root) throw new CommandError(`${folder} is not in a git working tree. Run this in a clone of the repository.`);
  return root;
}

/** Gives `use` a temporary working tree at `parent`, in which the change is staged. */
export async function withChangeStaged<T>(
  change: Change,
  parent: string,
  use: (workTree: string, scratch: string) => Promise<T>,
): Promise<T> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hubo-commit-')));
  const workTree = join(scratch, 'hubo-commit');
  try {
    git(change.root, ['worktree', 'add', '--quiet', '--detach', workTree, parent]);
    await stage(change, workTree).catch((error) => {
      throw error instanceof ProgramRefused ? conflictIn(workTree, change, error) : error;
    });
    return await use(workTree, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
    askGit(change.root, 'worktree', 'remove', '--force', workTree);
  }
}

async function stage({ client, session, chain, ids }: Change, workTree: string): Promise<void> {
  const commits = session.result?.commits ?? [];
  // The delivered commits are as git stores the files, and tell the change from the user's uncommitted work.
  if (commits.length && commits.every((commit) => commitOf(workTree, commit))) {
    git(workTree, ['-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', ...commits]);
    return;
  }
  if (ids.length > chain.length)
    throw new CommandError(
      `Session ${ids.at(-1)}, which this one follows up, was deleted. Use \`hubo apply\` and commit that.`,
      EXIT.notDelivered,
    );
  const begunChain = chain.slice(chain.findIndex(({ mode }) => MODES[mode].delivers));
  const changes = begunChain.filter((one, at) => MODES[one.mode].delivers || broughtPatch(one, begunChain[at - 1]));
  for (const [at, { id }] of changes.entries()) {
    // The only change that can come before the first is a patch that was reviewed.
    const diff = await client.diff(id, at === 0);
    if (diff.length) applyDiff(workTree, diff);
  }
}

/** A review that follows a session ends on that session's files, unless it applied a patch to them. */
function broughtPatch(review: Session, earlier: Session | undefined): boolean {
  return !!review.result && !!earlier?.result && review.result.tree !== earlier.result.tree;
}

function applyDiff(workTree: string, diff: Uint8Array): void {
  try {
    // The diff has the bytes of the working tree, whose line ends need not be those of the index.
    git(workTree, ['apply', '--whitespace=nowarn'], diff);
    git(workTree, ['add', '--all', '--force']);
  } catch (error) {
    if (!(error instanceof ProgramRefused)) throw error;
    git(workTree, ['apply', '--whitespace=nowarn', '--3way'], diff);
  }
}

function conflictIn(workTree: string, { session }: Change, refusal: ProgramRefused): CommandError {
  const paths = pathsFrom(workTree, ['diff', '--name-only', '--diff-filter=U']);
  const cause = paths.length ? `in ${paths.join(', ')}` : `(${refusal.message})`;
  return new CommandError(
    `The change conflicts with your last commit ${cause}. If it builds on uncommitted work, commit that first. ` +
      `Or run \`hubo apply ${session.id}\`, and commit both together.`,
    EXIT.notDelivered,
  );
}
