// What a delivery is going to do. It is stored first, so that a retry finishes the same plan.
import type { RawPath, Signature, StoredCommit, TreeEntry } from './git.ts';
/** Journalled as JSON before it is carried out. */
export interface BranchPlan extends StoredCommit {
  commit: string;
  snapshot: string;
  signature: Signature;
}

/** Journalled as JSON before it is carried out. */
export interface ApplyPlan {
  files: PlannedFile[];
}

export interface PlannedFile {
  path: RawPath;
  before: TreeEntry | null;
  after: TreeEntry | null;
  /** The new content in base64, if it is a merge that no snapshot holds. */
  merged?: string;
}
