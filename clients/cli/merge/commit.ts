// `hubo commit`: one commit on a branch of its own, made by the user's git in a temporary working tree.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../../protocol/api/session.ts';
import { messageFromTask } from '../../../protocol/text/formats/commit-message.ts';
import { asPlainText } from '../../../protocol/text/formats/transcript.ts';
import { CommandError, EXIT } from '../exit.ts';
import { catchInterruption } from '../terminal/interruption.ts';
import { canAsk, prompter } from '../terminal/prompt.ts';
import { type Change, openChange, withChangeStaged } from './change.ts';
import { hookFilesAmong, hooksFolder, linkDependencies } from './hooks.ts';
import { addToJournal, isOwnTip, type MadeCommit, readJournal } from './journal.ts';
import { askGit, commitOf, git, gitAtTerminal, pathsFrom } from './programs.ts';

export interface CommitFlags {
  branch?: string;
  yes?: boolean;
}

const BRANCH_WORDS = 8;

export async function commit(id: string, flags: CommitFlags): Promise<void> {
  const change = await openChange(id);
  console.log((await makeCommit(change, flags)).branch);
  console.error(`Open a pull request: hubo pr ${change.session.id}`);
}

export async function makeCommit(change: Change, flags: CommitFlags): Promise<MadeCommit> {
  const { root, session, ids } = change;
  const journal = readJournal(root, ids);
  const branch = flags.branch ?? journal.at(-1)?.branch ?? freeName(root, session);
  if (askGit(root, 'check-ref-format', '--branch', branch) !== branch)
    throw new CommandError(`"${branch}" cannot be the name of a branch.`);
  const tip = commitOf(root, `refs/heads/${branch}`);
  if (tip && !isOwnTip(journal, branch, tip)) {
    throw new CommandError(
      `The branch ${branch} has commits that were not made for this session, and they stay. Name another with --branch.`,
      EXIT.notDelivered,
    );
  }

  // An update stays on the branch that it was first made from, wherever the user is now, even if they deleted the commit.
  const last = journal.findLast(
    (made) => made.branch === branch && (tip ? (made.commit ?? made.parent) === tip : made.commit),
  );
  const base = last ? last.base : git(root, ['branch', '--show-current']) || null;
  const parent = last ? (base && commitOf(root, `refs/heads/${base}`)) || last.parent : commitOf(root, 'HEAD');
  if (!parent)
    throw new CommandError(`The repository has no commit yet. Run \`hubo apply ${session.id}\`, and commit that.`);
  const isCheckedOut = git(root, ['worktree', 'list', '--porcelain'])
    .split('\n')
    .includes(`branch refs/heads/${branch}`);
  if (tip && last?.commit === tip && last.sessionId === session.id && (last.parent === parent || isCheckedOut)) {
    console.error(`The branch ${branch} is up to date.`);
    return last;
  }
  if (isCheckedOut)
    throw new CommandError(
      `The branch ${branch} is checked out. Switch to another, so that it can be updated.`,
      EXIT.notDelivered,
    );

  const planned = { sessionId: session.id, branch, base, parent, commit: null, changedByHooks: [] };
  // Ctrl-C then ends only git, so that the branch is put back and the working tree removed.
  const { signal, release } = catchInterruption();
  return withChangeStaged(change, parent, async (workTree, scratch) => {
    const files = pathsFrom(workTree, ['diff', '--cached', '--name-only', '--no-renames']);
    if (!files.length)
      throw new CommandError(
        `There is nothing to commit: ${base ?? 'HEAD'} has the change already.`,
        EXIT.notDelivered,
      );
    if (!flags.yes) await confirmHooks(hookFilesAmong(root, files), signal);
    signal.throwIfAborted();
    writeFileSync(join(scratch, 'message'), `${messageOf(session)}\n`);
    return commitStaged(change, workTree, join(scratch, 'message'), planned, tip);
  }).finally(release);
}

function messageOf({ result, task }: Session): string {
  return asPlainText(result?.commitMessage ?? messageFromTask(task)).trim();
}

/** Hooks may read the branch's name, so the commit is made on the branch itself, which is put back if that fails. */
function commitStaged(
  { root, session }: Change,
  workTree: string,
  messageFile: string,
  planned: MadeCommit,
  tip: string | null,
): MadeCommit {
  const { branch, parent } = planned;
  const ref = `refs/heads/${branch}`;
  const staged = git(workTree, ['write-tree']);
  linkDependencies(root, workTree);
  addToJournal(root, planned);
  git(root, ['update-ref', '-m', 'hubo commit', ref, parent, tip ?? '']);
  git(workTree, ['symbolic-ref', 'HEAD', ref]);
  gitAtTerminal(workTree, ['-c', `core.hooksPath=${hooksFolder(root)}`, 'commit', '--quiet', '--file', messageFile]);

  const commit = commitOf(root, ref);
  if (!commit || commit === parent) {
    git(root, ['update-ref', ...(tip ? [ref, tip] : ['-d', ref]), parent]);
    throw new CommandError(
      `git made no commit, for the reason above, and no branch has changed. To mend the change: hubo run "…" --from ${session.id}`,
      EXIT.notDelivered,
    );
  }
  const made = {
    ...planned,
    commit,
    changedByHooks: pathsFrom(root, ['diff-tree', '-r', '--name-only', staged, commit]),
  };
  addToJournal(root, made);
  console.error(
    `${tip ? 'Updated' : 'Made'} the branch ${branch}: ${asPlainText(git(root, ['show', '--no-patch', '--no-show-signature', '--format=%h %s', commit]))}`,
  );
  if (made.changedByHooks.length)
    console.error(
      `A hook changed ${asPlainText(made.changedByHooks.join(', '))}, so the commit is no longer the tree that was agreed.`,
    );
  else if (staged !== session.result?.tree)
    console.error(
      'It is on your last commit, without uncommitted or untracked files, so it may differ from what the checks ran on.',
    );
  return made;
}

async function confirmHooks(paths: string[], signal: AbortSignal): Promise<void> {
  if (!paths.length) return;
  const warning = `The change touches your git hooks or what they run: ${paths.join(', ')}. Hooks run outside the sandbox.`;
  if (!canAsk()) throw new CommandError(`${warning} Read the diff, and add --yes to go on.`);
  console.error(asPlainText(warning));
  const answer = await prompter(signal).line('Commit, and run the hooks? (y/N)');
  if (!/^y(es)?$/i.test(answer)) throw new CommandError('Nothing was committed.', EXIT.failed);
}

/** The first words of the commit's subject, and the session's id too if a branch has that name already. */
function freeName(root: string, session: Session): string {
  const words = messageOf(session)
    .split('\n')[0]
    ?.toLowerCase()
    .match(/[\p{L}\p{N}]{1,30}/gu) ?? ['change'];
  const name = words.slice(0, BRANCH_WORDS).join('-');
  const isTaken = git(root, ['for-each-ref', '--count=1', `refs/heads/${name}`, `refs/remotes/*/${name}`]);
  return isTaken ? `${name}-${session.id}` : name;
}
