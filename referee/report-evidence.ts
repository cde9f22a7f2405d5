// Reasons to refuse a report that can be found only by reading the files or running a command.

import { posix } from 'node:path';
import { targetText } from '../protocol/api/spec.ts';
import { setupOf } from '../protocol/ledger/ledger.ts';
import type { Report } from '../protocol/ledger/reports.ts';
import { SetupFailed } from '../workspace/workspace.ts';
import type { RefereeAttempt } from './attempt.ts';
import { groundForChecks } from './checks.ts';
import { withReferee } from './clean-runs.ts';

const MARKER = '[REDACTED: ';
const NEWLINE = 10;

/** Also puts each path in the form that the diff has. */
export async function missingLocations(attempt: RefereeAttempt, report: Report, tree: string): Promise<string[]> {
  const locations = report.findings.flatMap(({ location }) => location ?? []);
  if (!locations.length || targetText((await attempt.spec()).target) !== undefined) return [];
  for (const location of locations) location.path = posix.normalize(location.path);

  const { workspace, baseline } = attempt;
  const paths = locations.map(({ path }) => path);
  const now = await workspace.readFiles(tree, paths);
  const before = now.includes(null) ? await workspace.readFiles(baseline.tree, paths) : [];
  return locations.flatMap(({ path, line }, at) => {
    const bytes = now[at] ?? before[at];
    if (!bytes) return [`There is no file ${path}. Give a path from the repository's root, or no location.`];
    const lines = Math.max(count(bytes, '\n') + Number(bytes.at(-1) !== NEWLINE), 1);
    return line < 1 || line > lines ? [`${path} has no line ${line}: its last is ${lines}.`] : [];
  });
}

/** A role that copies redacted output back into a file destroys the secret that was there. */
export async function newMarkers({ workspace, baseline }: RefereeAttempt, tree: string): Promise<string[]> {
  if (!(await workspace.diff(baseline.tree, tree)).includes(MARKER)) return [];
  const changes = await workspace.changes(baseline.tree, tree);
  const [before, now] = await Promise.all([
    workspace.readFiles(
      baseline.tree,
      changes.map(({ oldPath }) => oldPath),
    ),
    workspace.readFiles(
      tree,
      changes.map(({ path }) => path),
    ),
  ]);
  return changes
    .filter((_, at) => count(now[at], MARKER) > count(before[at], MARKER))
    .map(
      ({ path }) => `${path} has gained a redaction marker. Restore what it replaced (git has it), and edit around it.`,
    );
}

/** Set-up that the worker's change broke goes back to the worker, so that the session need not wait for the user. */
export async function brokenSetup(attempt: RefereeAttempt, tree: string): Promise<string[]> {
  if (!setupOf(attempt.ledger.terms).length || tree === attempt.baseline.tree) return [];
  try {
    await withReferee(attempt, (referee) => referee.reset(groundForChecks(attempt.ledger, tree)));
    return [];
  } catch (error) {
    if (!(error instanceof SetupFailed)) throw error;
    const { command, message } = error;
    if (!attempt.ledger.terms.installs.includes(command))
      return [`Your change cannot be set up in a clean checkout. ${message}`];
    // Such as one that removes a dependency, which works only once. The worker has no other way to take it back.
    await attempt.change((draft) => draft.record({ type: 'installDropped', command }));
    return [
      `Your install command fails in a clean checkout, so it has left the set-up. Give the setup tool another if one is needed. ${message}`,
    ];
  }
}

function count(bytes: Buffer | null | undefined, text: string): number {
  let found = 0;
  for (let at = bytes?.indexOf(text) ?? -1; at >= 0; at = bytes?.indexOf(text, at + 1) ?? -1) found += 1;
  return found;
}
