// The code and the message that the API shows for a session that could not begin.
import type { Failure } from '../../api/session.ts';
import type { FailureCause, SizeExcess } from '../../repository/failures.ts';
import { repositoryLimitationText } from './limitations.ts';
import { pathListText } from './paths.ts';

const CODES: Record<Exclude<FailureCause['kind'], 'recorded'>, Failure['code']> = {
  path_unavailable: 'repo_not_found',
  repository_not_allowed: 'repo_not_found',
  not_a_repository: 'not_a_repository',
  clone_failed: 'clone_failed',
  repository_unreadable: 'clone_failed',
  cannot_check_out: 'clone_failed',
  unmerged_paths: 'unmerged_paths',
  revision_not_found: 'ref_not_found',
  no_merge_base: 'ref_not_found',
  parent_not_fetched: 'ref_not_found',
  earlier_session_deleted: 'ref_not_found',
  earlier_session_files_gone: 'repo_not_found',
  repo_config_too_large: 'invalid_repo_config',
  repo_config_invalid: 'invalid_repo_config',
  copy_path_invalid: 'invalid_repo_config',
  no_uncommitted_changes: 'nothing_to_review',
  no_changes_since_base: 'nothing_to_review',
  no_staged_changes: 'nothing_to_review',
  empty_commit: 'nothing_to_review',
  blank_target: 'nothing_to_review',
  no_matching_paths: 'nothing_to_review',
  repository_too_large: 'too_large',
  clone_too_large: 'too_large',
  diff_too_large: 'too_large',
};

const NAME_A_TARGET = 'Name a base, a commit, paths, a patch or a text that holds the work to review.';

export function failureOf(cause: FailureCause): Omit<Failure, 'cause'> {
  return { code: cause.kind === 'recorded' ? cause.code : CODES[cause.kind], message: messageOf(cause) };
}

function messageOf(cause: FailureCause): string {
  switch (cause.kind) {
    case 'path_unavailable':
      return `${cause.path} cannot be opened (${cause.errorCode}). Give a path on the machine where Hubo runs.`;
    case 'repository_not_allowed':
      return `${cause.path} is part of a repository that is outside the folders that \`repositories\` in config.json allows.`;
    case 'not_a_repository':
      return `${cause.path} is not in a git repository: ${cause.complaint}. Run \`git init\` there, or give another path.`;
    case 'clone_failed':
      return `${cause.url} could not be cloned: ${cause.complaint}. Check the URL, and that git can read it without a prompt for the user who runs Hubo.`;
    case 'repository_unreadable':
      return `${cause.path} could not be read: ${cause.complaint}. See what \`git fsck\` says there.`;
    case 'cannot_check_out':
      return `Git cannot check out these files: ${pathListText(cause.paths)}. See whether \`git checkout\` of that commit works.`;
    case 'unmerged_paths':
      return `These files have unresolved conflicts: ${pathListText(cause.paths)}. Resolve them and \`git add\` them, or abort the merge or rebase.`;
    case 'revision_not_found':
      return `${cause.revision} names no commit in the repository. Check its spelling, or fetch it first.`;
    case 'no_merge_base': {
      const remedy = cause.isShallow
        ? 'The clone is shallow: run `git fetch --unshallow`.'
        : 'Name a base that shares history with the head.';
      return `${cause.base} and the head have no merge base. ${remedy}`;
    }
    case 'parent_not_fetched':
      return `The clone is shallow, and lacks the parent of ${cause.commit}. Run \`git fetch --deepen=1\`.`;
    case 'earlier_session_deleted':
      return `The session ${cause.id}, which this one follows up, has been deleted.`;
    case 'earlier_session_files_gone':
      return `The files of session ${cause.id} are no longer kept. Start from its branch with \`ref\`.`;
    case 'repo_config_too_large':
      return `hubo.json is larger than ${cause.maxMegabytes} MB. Shorten it.`;
    case 'repo_config_invalid':
      return cause.complaint;
    case 'copy_path_invalid':
      return `hubo.json: copy: ${cause.path} must be a file or folder inside the repository, and not in .git.`;
    case 'no_uncommitted_changes':
      return `There are no uncommitted changes. ${NAME_A_TARGET}`;
    case 'no_changes_since_base':
      return `Nothing changed since the merge base. ${NAME_A_TARGET}`;
    case 'no_staged_changes':
      return 'Nothing is staged. Stage the changes with `git add`, or name another target.';
    case 'empty_commit':
      return `The commit ${cause.revision} changes no file. ${NAME_A_TARGET}`;
    case 'blank_target':
      return 'The target is blank. Give the text or patch to review.';
    case 'no_matching_paths':
      return `${repositoryLimitationText({ kind: 'unmatched_review_paths', paths: cause.paths })} Give paths from the repository's root.`;
    case 'repository_too_large':
      return `The repository has ${sizeExcessText(cause.excess)}. Ignore what is not source, or raise the limit.`;
    case 'clone_too_large':
      return `${cause.url} is larger than ${cause.maxMegabytes} MB. Raise limits.repositoryMegabytes in config.json.`;
    case 'diff_too_large':
      return `The diff is larger than ${cause.maxMegabytes} MB, which limits.diffMegabytes in config.json allows.`;
    case 'recorded':
      return cause.text;
  }
}

/** Completes a sentence such as "The repository has …". */
export function sizeExcessText(excess: SizeExcess): string {
  return excess.kind === 'files'
    ? `${excess.files} files, and limits.repositoryFiles in config.json allows ${excess.maxFiles}`
    : `${excess.megabytes} MB of files, and limits.repositoryMegabytes in config.json allows ${excess.maxMegabytes}`;
}
