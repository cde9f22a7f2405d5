// What the user should know about a baseline or a delivered branch.
import type { Recorded } from '../recorded.ts';
import type { PathList } from './paths.ts';

export type RepositoryLimitation =
  // What the baseline lacks.
  | { kind: 'large_untracked_files'; paths: PathList; maxMegabytes: number }
  | { kind: 'unreadable_files'; paths: PathList }
  | { kind: 'outside_sparse_checkout'; paths: PathList }
  | { kind: 'unavailable_submodules'; paths: PathList }
  | { kind: 'unmatched_review_paths'; paths: PathList }
  | { kind: 'instructions_not_utf8'; paths: PathList }
  | { kind: 'instructions_left_out'; paths: PathList }
  | { kind: 'python_environment_unused'; path: string }
  // What the change lacks.
  | { kind: 'ignored_source_files'; paths: PathList }
  | { kind: 'check_output_left_out'; paths: PathList }
  // How the branch differs from what the user may expect.
  | { kind: 'untracked_files_committed'; paths: PathList }
  | { kind: 'untracked_files_left_out'; paths: PathList }
  | { kind: 'hidden_edits_not_committed'; paths: PathList }
  | { kind: 'nested_files_not_committed'; paths: PathList }
  | { kind: 'nested_changes_not_committed'; paths: PathList }
  | { kind: 'unfiltered_files'; paths: PathList }
  | { kind: 'line_ends_normalised'; paths: PathList }
  | { kind: 'unseen_files_replaced'; paths: PathList }
  | { kind: 'branch_renamed'; branch: string; usualBranch: string }
  | { kind: 'no_branch'; cause: NoBranchCause }
  | Recorded;

export type NoBranchCause =
  | { kind: 'no_repository' }
  | { kind: 'repository_gone' | 'another_repository'; location: string }
  | { kind: 'commit_refused'; refusals: CommitRefusal[] }
  | { kind: 'nothing_to_store' }
  | { kind: 'lfs_upload_needed' }
  /** `complaint` is the message of git or of the operating system. */
  | { kind: 'write_failed'; complaint: string };

/** Why a commit must not reach the user's repository. */
export type CommitRefusal =
  { kind: 'exposes_encrypted_files'; paths: PathList } | { kind: 'exposes_hidden_edits'; paths: PathList } | Recorded;
