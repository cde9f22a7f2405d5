/** A reason why checks that passed could fail in a fresh clone, or mean less than they seem to. It raises no finding. */
export type Doubt =
  | { kind: 'check_reads_head'; command: string }
  /** The checks pass only with these folders of the user's, and it is not known that the change is the cause. */
  | { kind: 'copied_dependencies'; folders: string[] }
  | { kind: 'names_checkout' | 'attributes_changed' | 'runs_before_tests' | 'setup_rewrote_tests'; paths: string[] }
  | { kind: 'reaches_tests'; path: string; line: string };

/** A check that failed, and on what. */
export interface CheckFailure {
  command: string;
  tree: string;
  installs: string[];
  /** The other tree whose set-up it ran with, if any. */
  setUpOn?: string;
  /** Whether it was run there once more, after it had passed elsewhere. */
  isRetried?: boolean;
}

export interface Retry {
  failure: CheckFailure;
  passed: boolean;
}
