// The commits that `hubo commit` has made in a repository. Only these may be replaced, locally or on a remote.

import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { git } from './programs.ts';

export interface MadeCommit {
  sessionId: string;
  branch: string;
  /** The branch that it was made from. Null for a detached `HEAD`. */
  base: string | null;
  parent: string;
  /** Null while it is being made. The branch is then at `parent`. */
  commit: string | null;
  changedByHooks: string[];
}

/** Those of these sessions, the oldest first. */
export function readJournal(root: string, sessionIds: string[]): MadeCommit[] {
  const file = fileIn(root);
  // A line that a crash cut short does not end in a brace.
  const lines = existsSync(file) ? (readFileSync(file, 'utf8').match(/^\{.*\]\}$/gm) ?? []) : [];
  return lines.map((line): MadeCommit => JSON.parse(line)).filter(({ sessionId }) => sessionIds.includes(sessionId));
}

export function addToJournal(root: string, { changedByHooks, ...made }: MadeCommit): void {
  appendFileSync(fileIn(root), `\n${JSON.stringify({ ...made, changedByHooks })}`);
}

export function isOwnCommit(journal: MadeCommit[], branch: string, commit: string): boolean {
  return journal.some((made) => made.branch === branch && made.commit === commit);
}

/** For a local branch only, which an interrupted `hubo commit` leaves at the parent. */
export function isOwnTip(journal: MadeCommit[], branch: string, tip: string): boolean {
  return journal.some((made) => made.branch === branch && (made.commit ?? made.parent) === tip);
}

function fileIn(root: string): string {
  return resolve(root, git(root, ['rev-parse', '--git-common-dir']), 'hubo-commits');
}
