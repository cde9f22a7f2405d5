// Why a session cannot begin. A `complaint` is the message of git or of the parser, and a `url` has no credentials.
import type { PathList } from './paths.ts';

export const FAILURE_CODES = [
  'repo_not_found',
  'not_a_repository',
  'ref_not_found',
  'clone_failed',
  'unmerged_paths',
  'invalid_repo_config',
  'nothing_to_review',
  'too_large',
] as const;

export type FailureCause =
  // The repository.
  | { kind: 'path_unavailable'; path: string; errorCode: string }
  | { kind: 'repository_not_allowed'; path: string }
  | { kind: 'not_a_repository'; path: string; complaint: string }
  | { kind: 'clone_failed'; url: string; complaint: string }
  | { kind: 'repository_unreadable'; path: string; complaint: string }
  | { kind: 'cannot_check_out'; paths: PathList }
  | { kind: 'unmerged_paths'; paths: PathList }
  // The starting point.
  | { kind: 'revision_not_found'; revision: string }
  | { kind: 'no_merge_base'; base: string; isShallow: boolean }
  | { kind: 'parent_not_fetched'; commit: string }
  | { kind: 'earlier_session_deleted'; id: string }
  | { kind: 'earlier_session_files_gone'; id: string }
  // hubo.json.
  | { kind: 'repo_config_too_large'; maxMegabytes: number }
  | { kind: 'repo_config_invalid'; complaint: string }
  | { kind: 'copy_path_invalid'; path: string }
  // The target of a review.
  | { kind: 'no_uncommitted_changes' }
  | { kind: 'no_changes_since_base' }
  | { kind: 'no_staged_changes' }
  | { kind: 'empty_commit'; revision: string }
  | { kind: 'blank_target' }
  | { kind: 'no_matching_paths'; paths: PathList }
  // The operator's limits.
  | { kind: 'repository_too_large'; excess: SizeExcess }
  | { kind: 'clone_too_large'; url: string; maxMegabytes: number }
  | { kind: 'diff_too_large'; maxMegabytes: number }
  /** A failure that version 0.1.0 stored as a finished sentence. Nothing makes new ones. */
  | { kind: 'recorded'; code: (typeof FAILURE_CODES)[number]; text: string };

/** The limit on a repository's size that a set of files exceeds. */
export type SizeExcess =
  { kind: 'files'; files: number; maxFiles: number } | { kind: 'megabytes'; megabytes: number; maxMegabytes: number };
