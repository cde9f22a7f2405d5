// The sentences for the limitations of a baseline or a branch.
import type { CommitRefusal, NoBranchCause, RepositoryLimitation } from '../../repository/limitations.ts';
import { pathListText } from './paths.ts';

export function repositoryLimitationText(limitation: RepositoryLimitation): string {
  const names = 'paths' in limitation ? pathListText(limitation.paths) : '';
  switch (limitation.kind) {
    case 'large_untracked_files':
      return `These untracked files are over ${limitation.maxMegabytes} MB and were left out: ${names}.`;
    case 'unreadable_files':
      return `These files could not be read and were left out: ${names}.`;
    case 'outside_sparse_checkout':
      return `The roles did not have these files, which are outside the sparse checkout: ${names}.`;
    case 'unavailable_submodules':
      return `The roles did not have the files of these submodules, which were not available: ${names}.`;
    case 'instructions_not_utf8':
      return `These instructions are not UTF-8, and were read as Windows-1252: ${names}. Save them as UTF-8.`;
    case 'instructions_left_out':
      return `The roles were not given these instructions, which are too large, too many, or neither UTF-8 nor UTF-16 with a byte order mark: ${names}.`;
    case 'python_environment_unused':
      return `${limitation.path} was not used: it is no virtualenv or conda environment on the service's machine, or \`repositories\` in config.json does not allow it.`;
    case 'ignored_source_files':
      return `The worker wrote these files, but git ignores them, so they were not checked, reviewed or delivered: ${names}.`;
    case 'check_output_left_out':
      return `These new files are not part of the change, since running a check left them behind: ${names}.`;
    case 'unmatched_review_paths':
      return `No file that git tracks or could add is at these paths: ${names}.`;
    case 'untracked_files_committed':
      return `The commit of your uncommitted work, before the change on the branch, holds these untracked files: ${names}.`;
    case 'untracked_files_left_out':
      return `The roles and the checks had these untracked files, but they are not on the branch, so a clone of it lacks them: ${names}.`;
    case 'hidden_edits_not_committed':
      return `The roles had your edits to these files, but the branch does not, since you hide them from git: ${names}.`;
    case 'nested_files_not_committed':
      return `The branch does not hold the files that you have inside these submodules or nested repositories: ${names}.`;
    case 'nested_changes_not_committed':
      return `A branch cannot hold changes inside a submodule or nested repository, so only the diff and \`apply\` have these: ${names}.`;
    case 'unfiltered_files':
      return `Hubo runs no git filter, so the branch holds these files unfiltered: ${names}.`;
    case 'line_ends_normalised':
      return `The repository's attributes or \`core.autocrlf\` give these files other line ends in a clone than the checks ran with: ${names}.`;
    case 'unseen_files_replaced':
      return `The roles created these files as new, but they replace committed files that the roles did not have: ${names}.`;
    case 'branch_renamed':
      return `The branch is ${limitation.branch}, since git cannot create ${limitation.usualBranch} while you have a branch named hubo.`;
    case 'no_branch':
      return `No branch was made: ${noBranchClause(limitation.cause)}. The change is in the session's diff.`;
    case 'recorded':
      return limitation.text;
  }
}

function noBranchClause(cause: NoBranchCause): string {
  switch (cause.kind) {
    case 'no_repository':
      return 'the session has no repository';
    case 'repository_gone':
      return `${cause.location} is no longer a git repository`;
    case 'another_repository':
      return `${cause.location} now holds another repository`;
    case 'commit_refused':
      return cause.refusals.map(refusalClause).join('; ');
    case 'nothing_to_store':
      return 'git would store nothing of the change';
    case 'lfs_upload_needed':
      return 'Hubo does not upload files to Git LFS';
    case 'write_failed':
      return cause.complaint;
  }
}

function refusalClause(refusal: CommitRefusal): string {
  switch (refusal.kind) {
    case 'exposes_encrypted_files':
      return `it would hold in plain text what your git filter encrypts: ${pathListText(refusal.paths)}`;
    case 'exposes_hidden_edits':
      return `it would hold the edits that you hide from git in: ${pathListText(refusal.paths)}`;
    case 'recorded':
      return refusal.text;
  }
}
