// What the rest of Hubo needs from a session's private git store and its checkouts. A tree is a git tree id.
import type { RepoConfig, Target } from '../../protocol/request.ts';
import type { CommandResult, Enclosure } from '../sandbox/sandbox.ts';
import type { StoredCommit } from './commits.ts';
import type { RawPath } from './paths.ts';
import type { GitSettings } from './repository.ts';
import type { ObjectFormat } from './store.ts';
import type { Entry, Signature } from './trees.ts';

export interface Workspaces {
  /** Takes the baseline. It may run again after a crash. Throws `CannotBegin`. */
  begin(sessionId: string, source: Source, signal: AbortSignal): Promise<Baseline>;
  /** The same object for as long as the process lives, or until its checkouts are removed. */
  open(sessionId: string, baseline: Baseline): Workspace;
  /** Whether this machine has the session's git store. */
  has(sessionId: string): boolean;
  /** Makes the git store anew from the repository and every pack that was taken, in order. Throws `Blocked`. */
  rebuild(sessionId: string, baseline: Baseline, packs: Uint8Array[], signal: AbortSignal): Promise<void>;
  /** Keeps the git store, so that a diff, an `apply` and a follow-up still work. */
  removeCheckouts(sessionId: string): Promise<void>;
  remove(sessionId: string): Promise<void>;
}

export interface Source {
  /** An absolute path or a URL. Absent for a `text` or `patch` review with no repository. */
  repo?: string;
  ref?: string;
  /** Present in review mode. */
  review?: Target | 'uncommitted';
  /** A follow-up: the earlier session, whose git store is on this machine (as `storeId`, if a copy), and its last tree. */
  from?: {
    sessionId: string;
    storeId?: string;
    baseline: Baseline;
    tree: string;
    commit: string | null;
    applied: boolean;
  };
}

/** Stored with the session as JSON, so it holds no secret and nothing that grows with the repository. */
export interface Baseline {
  /** What the change is compared with, and every checkout's `HEAD`. */
  tree: string;
  /** What the checkouts hold at first: in review mode the target, otherwise the same as `tree`. */
  startTree: string;
  /** `hubo.json`, from a tree that the change under judgement cannot have written. */
  config: RepoConfig;
  /** The top of the file tree in a few hundred bytes, so that a role need not ask for it. */
  layout: string;
  /** What the user should know about the baseline, such as a file that was left out. */
  limitations: string[];
  origin: Origin;
}

/** Where a baseline came from, and what it takes to deliver there. Only this folder's code reads it. */
export interface Origin {
  /** The repository's root, or its URL without credentials. Null if there is none. */
  location: string | null;
  workTree: string | null;
  /** The user's folders that commands must not see. */
  hidden: string[];
  format: ObjectFormat;
  settings: GitSettings;
  /** The repository's own commits that the store was filled from, the oldest first. */
  history: string[];
  /** A commit of the baseline's `tree`. */
  head: string;
  /** `startTree` as the user's git would store it: the parent of the commit that is delivered. */
  stored: StoredCommit;
  /** Where `hubo.json` and the instructions are read. */
  rulesTree: string;
  /** Submodules and nested repositories, whose files are plain files in a snapshot. */
  nested: RawPath[];
  /** The files whose edits the user hides from git, such as a local password. No commit may hold those edits. */
  overlooked?: RawPath[];
  /** The trees at which earlier sessions started, whose changes were never applied, the oldest first. */
  unapplied: string[];
  /** It starts from an earlier session's last tree. */
  isInherited?: boolean;
}

export type Seat = 'author' | 'challenger' | 'referee';

export interface Workspace {
  checkout(seat: Seat): Checkout;
  /** The changed files, with renames found. */
  changes(from: string, to: string): Promise<Change[]>;
  /** As `changes`, each with its unified diff as text for a model. Binary and very large files get a null patch. */
  patches(from: string, to: string): Promise<(Change & { patch: string | null })[]>;
  /** Exact bytes that `git apply` takes. Throws `DiffTooLarge` past the limit. */
  diff(from: string, to: string): Promise<Buffer>;
  /** The files at or below these paths. */
  files(tree: string, paths: string[]): Promise<string[]>;
  /** Null for each path that is no file in that tree. */
  readFiles(tree: string, paths: string[]): Promise<(Buffer | null)[]>;
  /** The `AGENTS.md` and `CLAUDE.md` of these folders ('' is the root), from the tree that `config` came from. */
  instructions(folders: string[]): Promise<{ path: string; text: string }[]>;
  /** What another machine lacks for `tree`, given the repository and the pack of `since`. Null for the first pack. */
  pack(tree: string, since: string | null): Promise<Uint8Array>;

  /** Makes the commits in Hubo's store only. Null if nothing changed. */
  planBranch(tree: string, message: string): Promise<BranchPlan | null>;
  /** May run again. A branch that cannot be made gives null and a limitation, not an error. */
  makeBranch(plan: BranchPlan): Promise<{ branch: string | null; limitations: string[] }>;
  /** Merges `tree` with the user's working tree as it is now, and writes nothing there. */
  planApply(tree: string): Promise<ApplyPlan | Conflict>;
  /** Finishes the plan, however much of it an earlier attempt did. Null on success. */
  apply(plan: ApplyPlan): Promise<Conflict | null>;
}

export class DiffTooLarge extends Error {}

export interface Change {
  path: string;
  /** Differs from `path` only for a rename. */
  oldPath: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
}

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
  before: Entry | null;
  after: Entry | null;
  /** The new content in base64, if it is a merge that no snapshot holds. */
  merged?: string;
}

export interface Conflict {
  /** A sentence that names the files, or another cause. */
  conflict: string;
}

export interface SetupCommand {
  command: string;
  /** The worker's own install command: what it changes in tracked files is part of the change. */
  byWorker: boolean;
}

export interface Preparation {
  tree: string;
  setup: SetupCommand[];
  /**
   * Which files survive, besides what the dependency copy and set-up made. `ignored`: all that git ignores, such as
   * the worker's build output. `built`: all that is not in `tree`, such as the last check's. `nothing`: no others.
   */
  keep: 'ignored' | 'built' | 'nothing';
  signal: AbortSignal;
}

/** Its methods run one at a time, in the order of their calls. Any of them may be cut short by a crash. */
export interface Checkout {
  enclosure: Enclosure;
  /**
   * Makes the checkout hold exactly `tree`, with a fresh `.git` if needed. It copies the dependencies the first time,
   * and runs set-up when that has not run here, or it or a manifest has changed. Failed set-up throws `SetupFailed`.
   */
  prepare(preparation: Preparation): Promise<void>;
  /** Runs the session's set-up again, or one install command, with the registries in reach. */
  install(setup: SetupCommand[], command: string | undefined, signal: AbortSignal): Promise<CommandResult>;
  /**
   * The tree that the checkout holds now, less what set-up made. It also lets `git diff` there show new files.
   * Throws `ToolError` while the checkout is past a limit on files or disk.
   */
  snapshot(): Promise<string>;
  /** Lets `git stash` there take the new files. Until the next snapshot, `git diff` does not show them. */
  allowStash(): Promise<void>;
}

export class SetupFailed extends Error {
  constructor(
    readonly command: string,
    readonly result: CommandResult,
  ) {
    super(`The set-up command \`${command}\` failed (${result.ending}):\n${result.output}`);
  }
}
