// What a delivery is going to do. It is stored first, so that a retry finishes the same plan.
import type { Recorded } from '../recorded.ts';
import type { RawPath, Signature, StoredCommit, TreeEntry } from './git.ts';
import type { PathList } from './paths.ts';

/** Stored as JSON before it is carried out. */
export interface BranchPlan extends StoredCommit {
  commit: string;
  snapshot: string;
  signature: Signature;
}

/** Stored as JSON before it is carried out. */
export interface ApplyPlan {
  files: PlannedFile[];
  /** The user asked for it after the session's end. */
  isAsked?: boolean;
  /** It also writes earlier sessions' changes that were applied and then undone. */
  restoresEarlier?: boolean;
}

export interface PlannedFile {
  path: RawPath;
  before: TreeEntry | null;
  after: TreeEntry | null;
  /** The new content in base64, if it is a merge that no snapshot holds. */
  merged?: string;
}

/** Why a change was not applied to the user's working tree. */
export type ApplyConflict =
  | { kind: 'conflicting_files'; paths: PathList }
  | { kind: 'no_working_tree' }
  | { kind: 'repository_gone' | 'another_repository' | 'another_clone'; location: string }
  | { kind: 'operation_under_way'; operation: GitOperation }
  | { kind: 'another_branch'; atStart: string; now: string }
  /** `complaint` is the message of git or of the operating system. */
  | { kind: 'write_failed'; complaint: string }
  /** An unexpected error. */
  | { kind: 'error'; message: string }
  | Recorded;

export type GitOperation = 'rebase' | 'merge' | 'bisect' | 'cherry-pick' | 'revert' | 'am';
