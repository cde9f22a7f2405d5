// The problems with a workspace or the sandbox that stop a session until a person fixes them.
import type { FailureCause } from './failures.ts';

export type WorkspaceBlock =
  /** The session moved to a worker that cannot read `commit` from the repository at `location`. */
  | { kind: 'rebuild_failed'; cause: FailureCause; location: string; commit: string }
  /** The session's folder was deleted, and the repository and the stored diff do not give all of it back. */
  | { kind: 'workspace_lost'; folder: string; hasDiff: boolean }
  | ({ kind: 'disk_limit' } & DiskExcess)
  /** `symptom` is the sandbox program's own message. */
  | { kind: 'no_sandbox'; problem: SandboxProblem; symptom: string };

/** The size of a session's folder, when it is over the operator's limit. */
export interface DiskExcess {
  megabytes: number;
  maxMegabytes: number;
}

export type SandboxProblem = 'not_installed' | 'no_nsenter' | 'apparmor' | 'no_user_namespaces' | 'unknown';
