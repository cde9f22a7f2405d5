// What a session starts from.

import type { RepoConfig } from '../api/request.ts';
import type { GitSettings, ObjectFormat, RawPath, StoredCommit } from './git.ts';
import type { RepositoryLimitation } from './limitations.ts';

/** Stored with the session as JSON, so it holds no secret and nothing that grows with the repository. */
export interface Baseline {
  /** What the change is compared with, and every checkout's `HEAD`. */
  tree: string;
  /** What the checkouts hold at first: in review mode the target, otherwise the same as `tree`. */
  startTree: string;
  /** `hubo.json`, from a tree that the change under review cannot have modified. */
  config: RepoConfig;
  /** Which `hubo.json` that is, from the repository's root. Absent if there is none. */
  configPath?: string;
  /** Where in the repository the user was, such as `apps/shop`. Absent at the root. No tree need have this folder. */
  startFolder?: string;
  /** The top of the file tree in a few hundred bytes, so that a role need not ask for it. */
  layout: string;
  /** What the user should know about the baseline, such as a file that was left out. */
  limitations: RepositoryLimitation[];
  origin: Origin;
}

/** Where a baseline came from, and what is needed to deliver there. Only workspace/ reads it. */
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
  /** `startTree` as the user's git would store it, less untracked files: the parent of the commit that is delivered. */
  stored: StoredCommit;
  /** Where the tracked ones among `hubo.json` and the instructions are read. */
  rulesTree: string;
  /** The blob that holds the `Instructions` as JSON, or null if there are none. Version 0.1.0 stored neither. */
  instructions?: string | null;
  /** Submodules and nested repositories, whose files are plain files in a snapshot. */
  nested: RawPath[];
  /** The files whose edits the user hides from git (`--assume-unchanged` or `--skip-worktree`). No commit may hold them. */
  overlooked?: RawPath[];
  /** The trees at which earlier sessions started, whose changes were never applied, the oldest first. */
  unapplied: string[];
  /** The same for the sessions before those, whose changes were applied. The user may have undone that. */
  applied?: string[];
  /** The user's branch as the session began, or the commit of a detached `HEAD`. */
  checkedOut?: string;
  /** Tells the repository's git directory from another that has taken its place. */
  identity?: { inode: number; createdAtMs: number | null };
  toolchains?: Toolchain[];
  python?: { environments: PythonEnvironment[]; lacksPoetryEnvironment: boolean };
  /** It starts from an earlier session's last tree. */
  isInherited?: boolean;
}

/** The repository's rules for agents, as they stood when the session started. */
export interface Instructions {
  /** From the root down. */
  scopes: InstructionScope[];
  /** By path. */
  texts: Record<string, string>;
}

export interface InstructionScope {
  /** '' is the root. */
  folder: string;
  /** The files below that folder that it governs. With none, it governs all. */
  patterns: string[];
  /** A file of instructions, and those that it imports. */
  paths: string[];
}

/** Those whose caches or downloaded packages a checkout has to take care of. */
export type Toolchain = 'go' | 'cargo' | 'maven' | 'gradle' | 'typescript';

/** One that the user keeps outside the project's folder. */
export interface PythonEnvironment {
  /** The folder of the repository that it is for, or '.'. */
  folder: string;
  source: string;
  kind: 'virtualenv' | 'conda';
  /** The folders of its interpreter, which commands must be able to read. */
  readable: string[];
}
