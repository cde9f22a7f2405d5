// What the rest of Hubo needs from a session's private git store and its checkouts. A tree is a git tree id.

import type { Target } from '../protocol/api/request.ts';
import type { FileStat } from '../protocol/api/session.ts';
import type { Baseline, Instructions } from '../protocol/repository/baseline.ts';
import type { FailureCause } from '../protocol/repository/failures.ts';
import type { RepositoryLimitation } from '../protocol/repository/limitations.ts';
import type { ApplyConflict, ApplyPlan, BranchPlan } from '../protocol/repository/plans.ts';
import { failureOf } from '../protocol/text/repository/failures.ts';
import type { CommandResult, SandboxPaths } from '../sandbox/sandbox.ts';

export interface Workspaces {
  /** Takes the baseline. It may run again after a crash. Throws `CannotBegin`. */
  begin(sessionId: string, source: Source, signal: AbortSignal): Promise<Baseline>;
  /** The same object for as long as the process lives, or until its checkouts are removed. */
  open(sessionId: string, baseline: Baseline): Workspace;
  /** Whether this machine has the session's git store. */
  has(sessionId: string): boolean;
  /** Rebuilds the git store from the repository and every pack that was taken, in order. Throws `Blocked`. */
  rebuild(sessionId: string, baseline: Baseline, packs: Uint8Array[], signal: AbortSignal): Promise<void>;
  /** As `rebuild`, where no packs were taken. Throws `Blocked` if the repository and the remains are not enough. */
  restore(sessionId: string, baseline: Baseline, remains: Remains, signal: AbortSignal): Promise<void>;
  /** Whether a checkout that this process uses was deleted from outside. `removeCheckouts` then lets it be made anew. */
  hasLostCheckout(sessionId: string): boolean;
  removeCheckouts(sessionId: string): Promise<void>;
  hasCheckouts(sessionId: string): boolean;
  /** For a long wait. As `removeCheckouts`, but the worker's next checkout gets all that only its last one had. */
  giveBackCheckouts(sessionId: string, baseline: Baseline): Promise<void>;
  /** For an ended session. It keeps the git store, made small, so that a diff, an `apply` and a follow-up still work. */
  retire(sessionId: string, baseline: Baseline): Promise<void>;
  remove(sessionId: string): Promise<void>;
  /** Waits until none of the calls that make or remove this session's files is running. */
  settled(sessionId: string): Promise<void>;
  /** Removes the history that no session uses, and the build caches that are old or too large in all. */
  pruneShared(): Promise<void>;
}

/** What the database has of a session's snapshots. */
export interface Remains {
  /** Against the baseline. It may be empty. */
  diff: Uint8Array;
  /** The ids of the trees and commits that the session may still use. */
  objects: string[];
}

export interface Source {
  /** An absolute path or a URL. Absent for a `text` or `patch` review with no repository. */
  repo?: string;
  ref?: string;
  /** A virtualenv or conda environment that commands should use. */
  pythonEnvironment?: string;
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

/** The `clone` is a second checkout of the referee's, with the change committed and none of the user's dependency folders. */
export const CHECKOUT_NAMES = ['author', 'challenger', 'referee', 'clone'] as const;
export type CheckoutName = (typeof CHECKOUT_NAMES)[number];

export interface Workspace {
  checkout(name: CheckoutName): Checkout;
  /**
   * Keeps the build caches that are in the referee's checkout, for every checkout to start from. Call it when the
   * session's checks have run there on the baseline, and nothing else has since it was last clean. With `share`,
   * later sessions on the repository start from them too.
   */
  keepWarmCaches(options: { share: boolean }): Promise<void>;
  /** Call it when the checks may no longer be those that built what `tsc` emitted. */
  dropEmittedCaches(): void;
  /** The changed files, with renames found. */
  changes(from: string, to: string): Promise<Change[]>;
  /** As `changes`, each with its unified diff as text for a model. Binary and very large files get a null patch. */
  patches(from: string, to: string, context?: PatchContext): Promise<Patch[]>;
  /** Exact bytes that `git apply` takes. Throws `DiffTooLarge` past the limit. */
  diff(from: string, to: string): Promise<Buffer>;
  diffstat(from: string, to: string): Promise<FileStat[]>;
  /** A new tree: `tree`, with some files changed as `files` says. */
  compose(tree: string, other: string, files: Composition): Promise<string>;
  /** The files at or below these paths. */
  files(tree: string, paths: string[]): Promise<string[]>;
  /** Null for each path that is not a file in that tree. */
  readFiles(tree: string, paths: string[]): Promise<(Buffer | null)[]>;
  /** Gives `use` a temporary folder with these files of the tree. Null unless all are small regular files. */
  withCopies<T>(tree: string, paths: string[], use: (folder: string) => Promise<T>): Promise<T | null>;
  /** Whether the user's working tree has this path, even if git ignores it. Discovery asks about dependency folders. */
  hasInstalled(path: string): boolean;
  /** They come from where `config` did. */
  instructions(): Promise<Instructions>;
  /** For a review of a range or a commit: the messages of its commits, the latest first. */
  commitMessages(): Promise<string[]>;
  /** The objects of `tree` that are in neither the repository nor the pack of `since`, which is null for the first pack. */
  pack(tree: string, since: string | null): Promise<Uint8Array>;

  /** Makes the commits in Hubo's store only. Null if nothing changed. */
  planBranch(tree: string, message: string): Promise<BranchPlan | null>;
  /** May run again. A branch that cannot be made gives null and a limitation, not an error. */
  makeBranch(plan: BranchPlan): Promise<{ branch: string | null; limitations: RepositoryLimitation[] }>;
  /** In a follow-up, the tree before the earlier changes that were applied and that the user has undone, if any. */
  treeBeforeUndone(): Promise<string | undefined>;
  /** Merges `tree` with the user's working tree as it is now, and writes nothing there. */
  planApply(tree: string, isAsked?: boolean): Promise<ApplyPlan | Conflict>;
  /** Finishes the plan, however much of it an earlier attempt did. Null on success. */
  apply(plan: ApplyPlan): Promise<Conflict | null>;
}

export class DiffTooLarge extends Error {
  constructor(readonly reason: Extract<FailureCause, { kind: 'diff_too_large' }>) {
    super(failureOf(reason).message);
  }
}

export interface Change {
  path: string;
  /** Differs from `path` only for a rename. */
  oldPath: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
}

/** For each path: as it is in the other tree, which may be absent, or with this text. */
export type Composition = Map<string, 'other' | { text: string }>;

/** What a hunk has around it in place of three lines: as many lines as a small file has, its function, or a screenful. */
export type PatchContext = 'file' | 'function' | 'near';

export interface Patch extends Change {
  patch: string | null;
  /** Set if it is known to be binary. `encoding` is for text that Hubo cannot decode. */
  binary?: { encoding: string | undefined };
  /** Set if its mode has changed, or if it is new and no ordinary file. */
  modes?: { before: string | undefined; after: string };
}

export interface Conflict {
  conflict: ApplyConflict;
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
  /** Unless `hasSetupOf(tree)`, it starts from an empty checkout whatever `keep` says, and runs set-up on `tree`. */
  freshSetup?: boolean;
  signal: AbortSignal;
}

export interface SetupRecord {
  /** The tree that set-up ran on, if it began in an empty checkout. */
  tree?: string;
  /** The user's dependency folders that were copied first. */
  copied: string[];
  /** The trees of the files that git sees, before and after it. */
  effect: { before: string; after: string };
}

/** Its methods run one at a time, in the order of their calls. Any of them may be cut short by a crash. */
export interface Checkout {
  sandboxPaths: SandboxPaths;
  /** Throws if its folder was deleted from outside, so that what is left is not taken for a role's work or a result. */
  requirePresent(): void;
  /** Whatever reads or writes its files directly must run inside this. Its own methods do so by themselves. */
  withServicesPaused<T>(work: () => Promise<T>): Promise<T>;
  /**
   * Makes the checkout hold exactly `tree`, with a fresh `.git` if needed. It copies the dependencies the first time,
   * and runs set-up when that has not run here, or it or a manifest has changed. Failed set-up throws `SetupFailed`.
   */
  prepare(preparation: Preparation): Promise<void>;
  /** Whether a `prepare` is making it from nothing just now. */
  isBeingMade(): boolean;
  /** Whether its set-up ran on this very tree, with nothing left of an earlier one. True if it has no set-up commands. */
  hasSetupOf(tree: string): boolean;
  /** It must have been prepared. */
  setupRecord(): SetupRecord;
  /**
   * Runs the session's set-up again, or one install command, with access to the package registries. The caller adds
   * a command that passed to the session's set-up, unless it is `scratch`.
   */
  install(
    setup: SetupCommand[],
    command: string | undefined,
    signal: AbortSignal,
    options?: { scratch?: boolean },
  ): Promise<InstallResult>;
  /**
   * The tree that the checkout holds now, without what set-up made. It also lets `git diff` there show new files.
   * Throws `ToolError` while the checkout is past a limit on files or disk.
   */
  snapshot(): Promise<string>;
  /** As `snapshot`, after a call of the worker's. Leftovers stay on disk, and in no snapshot, until the next `prepare`. */
  sift(sieve: Sieve): Promise<Sifted>;
  /** Call it before a role's command. It adds the kept build caches, if they came after the checkout was prepared. */
  warmUp(): Promise<void>;
  /** Lets `git stash` there take the new files. Until the next snapshot, `git diff` does not show them. */
  allowStash(): Promise<void>;
}

/** A new file, and the shell command that made it. There is none if a file tool did, or if that is not known. */
export interface MadeFile {
  path: string;
  command?: string;
}

export interface Sieve {
  /** The shell command that has run since the last snapshot. */
  command?: string;
  /** The one file that a file tool has written, if nothing else can have changed. Then no other is looked at. */
  edited?: string;
  /** It is asked about the files that `command` made, or with `judgesAll` about those of every command. */
  leftoversAmong(files: MadeFile[]): Promise<string[]>;
  judgesAll?: boolean;
  /** Whether the worker has shown that it wants this file. */
  keeps(path: string): boolean;
  /** Which ignored folders to search for files that `command` wrote. Without it there is no search. */
  entersIgnored?: (folder: string) => boolean;
}

export interface Sifted {
  tree: string;
  /** Those that were not left out before. */
  leftovers: string[];
  /** The ignored files that the call wrote, and the new files that it made git ignore. */
  ignored: MadeFile[];
}

export interface InstallResult extends CommandResult {
  /** Whether the snapshot differs from the one before the command, as it does when a manifest has gained a package. */
  changedTree: boolean;
}

export class SetupFailed extends Error {
  constructor(
    readonly command: string,
    readonly result: CommandResult,
  ) {
    super(`The set-up command \`${command}\` failed (${result.ending}):\n${result.output}`);
  }
}
