// The git values that are stored with a session.
import type { CommitRefusal, RepositoryLimitation } from './limitations.ts';

/** A path's bytes, one character each, so that a name which is not UTF-8 passes between git and the disk unchanged. */
export type RawPath = string;

export type ObjectFormat = 'sha1' | 'sha256';

export interface TreeEntry {
  mode: string;
  id: string;
}

/** Everything that determines a commit's id, besides its tree and parent. */
export interface Signature {
  name: string;
  email: string;
  message: string;
  epochSeconds: number;
}

/** The user's git settings that affect a session, frozen at its start. */
export interface GitSettings {
  name: string;
  email: string;
  /** Ignore rules and attributes that are in no file of the tree. */
  excludes: string;
  attributes: string;
  /** With `input`, git converts what it stores, but not what it checks out. */
  autocrlf: boolean | 'input';
  /** Whether the executable bit on the user's disk means anything. */
  fileMode: boolean;
  /** The filters that have a program. */
  filters: string[];
}

/** What delivery must know about a commit, besides its tree. */
export interface Caveats {
  /** The content behind each Git LFS pointer that Hubo wrote. */
  largeFiles: { sha256: string; blob: string }[];
  /** Why the commit must not reach the user's repository. */
  refusals: CommitRefusal[];
  limitations: RepositoryLimitation[];
}

/** A snapshot as the user's git would store it. Its caveats include those of Hubo's commits before it. */
export interface StoredCommit extends Caveats {
  /** Null if the repository has neither a commit nor a file. */
  commit: string | null;
  tree: string;
  /** It is Hubo's commit of what the user had not committed, directly on their last one. */
  isUncommittedWork?: boolean;
  /** The commits up to this one that each hold a session's change, the oldest first. */
  sessionCommits?: string[];
}
