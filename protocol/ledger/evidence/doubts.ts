/** A reason why checks that passed could fail in a fresh clone, or mean less than they seem to. It raises no finding. */
export type Doubt =
  /** These fail in a fresh clone, and it is not known that the change is the cause. */
  | { kind: 'fails_in_clone'; commands: string[] }
  /** The same, where they passed with a copy of these folders of the user's. */
  | { kind: 'copied_dependencies'; commands: string[]; folders: string[] }
  /** These read commit messages, and no checkout has the one that is delivered. */
  | { kind: 'reads_commit_message'; commands: string[] }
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
