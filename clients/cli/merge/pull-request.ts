// `hubo pr`: commits, pushes, and opens or updates a pull request.

import { pullRequestText } from '../../../protocol/text/formats/github.ts';
import { CommandError, EXIT } from '../exit.ts';
import { canAsk, prompter } from '../terminal/prompt.ts';
import { oneLine } from '../terminal/style.ts';
import { type Change, openChange } from './change.ts';
import { type CommitFlags, makeCommit } from './commit.ts';
import { fullNameOf, GitHubRepository } from './github.ts';
import { isOwnCommit, type MadeCommit, readJournal } from './journal.ts';
import { askGit, git, gitAtTerminal } from './programs.ts';

interface PullRequest {
  number: number;
  html_url: string;
  body: string | null;
}

const MAX_COMMITS_SHOWN = 10;
const [START, END] = ['<!-- hubo -->', '<!-- /hubo -->'];

export async function pullRequest(id: string, flags: CommitFlags & { base?: string; draft?: boolean }): Promise<void> {
  const change = await openChange(id);
  const { root, chain } = change;
  // First, so that a missing login is known before any hook runs.
  const github = GitHubRepository.ofClone(root);
  const made = await makeCommit(change, flags);
  const remote = pushRemote(root, made, github);
  if (!flags.yes) await confirmUnpushed(root, made, [remote, github.remoteIn(root) ?? remote]);
  push(change, made, remote);

  const [owner] = (fullNameOf(git(root, ['remote', 'get-url', '--push', remote])) ?? github.fullName).split('/');
  const head = `${owner}:${made.branch}`;
  const account = `${START}\n${pullRequestText(chain, made.changedByHooks)}\n${END}`;
  const [open] = github.get<PullRequest[]>(`/pulls?state=open&head=${encodeURIComponent(head)}`);
  const { html_url } = open
    ? github.send<PullRequest>('PATCH', `/pulls/${open.number}`, {
        body: withAccount(open.body ?? '', account),
        base: flags.base,
      })
    : github.send<PullRequest>('POST', '/pulls', {
        title: git(root, ['show', '--no-patch', '--no-show-signature', '--format=%s', `refs/heads/${made.branch}`]),
        head,
        base: flags.base ?? baseOf(root, made, github),
        body: account,
        draft: flags.draft,
      });
  console.error(open ? 'Updated the pull request.' : 'Opened a pull request.');
  console.log(html_url);
}

/** What people wrote around Hubo's account stays. */
function withAccount(body: string, account: string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  if (start < 0 || end < start) return `${body}\n\n${account}`.trimStart();
  return body.slice(0, start) + account + body.slice(end + END.length);
}

/** Where `git push` would send a new branch. */
function pushRemote(root: string, { base }: MadeCommit, github: GitHubRepository): string {
  const configured =
    askGit(root, 'config', `branch.${base}.pushRemote`) ?? askGit(root, 'config', 'remote.pushDefault');
  const remote = configured ?? (askGit(root, 'config', 'remote.origin.url') ? 'origin' : github.remoteIn(root));
  if (!remote) throw new CommandError('There is no remote to push to. Name one in the git setting remote.pushDefault.');
  return remote;
}

/** A commit that only some other remote has may be as private as one that none has. */
async function confirmUnpushed(root: string, { branch, parent }: MadeCommit, remotes: string[]): Promise<void> {
  const published = remotes.map((name) => `--remotes=${name}`);
  const commits = git(root, ['log', '--no-show-signature', '--format=%h %s', parent, '--not', ...published, '--'])
    .split('\n')
    .filter(Boolean);
  if (!commits.length) return;
  const warning = [
    `The branch ${branch} would also publish ${commits.length} of your own commits that ${remotes[0]} does not have:`,
    ...commits.slice(0, MAX_COMMITS_SHOWN).map((line) => `  ${oneLine(line)}`),
  ].join('\n');
  if (!canAsk()) throw new CommandError(`${warning}\nNothing was pushed. Add --yes to push them too.`);
  console.error(warning);
  if (!/^y(es)?$/i.test(await prompter().line('Push them too? (y/N)')))
    throw new CommandError('Nothing was pushed.', EXIT.failed);
}

function push({ root, ids }: Change, { branch, commit }: MadeCommit, remote: string): void {
  const ref = `refs/heads/${branch}`;
  const listed = git(root, ['ls-remote', '--', git(root, ['remote', 'get-url', '--push', remote]), ref]);
  const theirs =
    listed
      .split('\n')
      .find((line) => line.endsWith(`\t${ref}`))
      ?.split('\t')[0] ?? '';
  if (theirs === commit) return;
  if (theirs && !isOwnCommit(readJournal(root, ids), branch, theirs)) {
    throw new CommandError(
      `The branch ${branch} on ${remote} has commits that were not made for this session, and they stay. Name another with --branch.`,
      EXIT.notDelivered,
    );
  }
  // The lease refuses the push if somebody has added a commit since the look above.
  if (!gitAtTerminal(root, ['push', '--quiet', `--force-with-lease=${ref}:${theirs}`, '--', remote, `${ref}:${ref}`]))
    throw new CommandError(
      `The branch ${branch} is made, but git could not push it, for the reason above.`,
      EXIT.notDelivered,
    );
}

function baseOf(root: string, { base }: MadeCommit, github: GitHubRepository): string {
  const isOnGitHub = base && askGit(root, 'show-ref', '--verify', `refs/remotes/${github.remoteIn(root)}/${base}`);
  return isOnGitHub ? base : github.get<{ default_branch: string }>('').default_branch;
}
