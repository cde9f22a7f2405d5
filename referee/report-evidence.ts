// Reasons to refuse a report that can be found only by reading the files or running a command.

import { posix } from 'node:path';
import { targetText } from '../protocol/api/spec.ts';
import { setupOf } from '../protocol/ledger/ledger.ts';
import type { Report } from '../protocol/ledger/reports.ts';
import { readableText } from '../workspace/git/text/notebook.ts';
import { decodeText } from '../workspace/git/text/text.ts';
import { SetupFailed } from '../workspace/workspace.ts';
import type { RefereeAttempt } from './attempt.ts';
import { groundForChecks } from './checks.ts';
import { withReferee } from './clean-runs.ts';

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
    // A role may have counted a notebook's lines as read shows them, or as grep does.
    const lines = Math.max(lineCount(decodeText(bytes)), lineCount(readableText(path, bytes)));
    return line < 1 || line > lines ? [`${path} has no line ${line}: its last is ${lines}.`] : [];
  });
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

function lineCount(text: string): number {
  return text.replace(/\n$/, '').split('\n').length;
}
