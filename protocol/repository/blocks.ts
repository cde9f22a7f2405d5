// The problems with a workspace or the sandbox that stop a session until a person fixes them.
import type { FailureCause } from './failures.ts';

export type WorkspaceBlock =
  /** The session moved to a worker that cannot read `commit` from the repository at `location`. */
  | { kind: 'rebuild_failed'; cause: FailureCause; location: string; commit: string }
  | ({ kind: 'disk_limit' } & DiskExcess)
  /** `symptom` is the sandbox program's own message. */
  | { kind: 'no_sandbox'; problem: SandboxProblem; symptom: string };

/** The size of a session's folder, when it is over the operator's limit. */
export interface DiskExcess {
  megabytes: number;
  maxMegabytes: number;
}

export type SandboxProblem = 'not_installed' | 'no_nsenter' | 'apparmor' | 'no_user_namespaces' | 'unknown';
