// What a round's checks do to the ledger: failing checks, protected paths, weakened tests and proofs that fail again.

import { droppedCheck, failingCheck, touchedProtectedPath } from '../../text/hubo-findings.ts';
import { advance } from '../flow.ts';
import { log } from '../items.ts';
import { type CheckRun, checkCommands, type Item, itemOf, type Ledger } from '../ledger.ts';
import { stopAtStalemate } from '../waiting/stalemate.ts';
import type { CheckFailure, Retry } from './doubts.ts';
import { close, raiseOrKeepOpen, updateWeakenings } from './hubo-items.ts';
import type { TestCounts } from './test-counts.ts';
import type { Evidence, Weakening } from './weakening.ts';

const MAX_REMEMBERED_FAILURES = 50;

export interface ChecksConcluded {
  type: 'checksConcluded';
  /** For the failed commands that had not yet been tried on the baseline. */
  baselineChecks: Ledger['baselineChecks'];
  protectedPaths: string[];
  weakenings: { path: string; evidence: Evidence[] }[];
  /** Closed findings whose proofs fail again. */
  relapses: { id: string; output: string }[];
}

export function concludeChecks(ledger: Ledger, event: ChecksConcluded): void {
  ledger.baselineChecks.push(...event.baselineChecks);
  const failedAgain = ledger.checks.flatMap((run) => judgeCheck(ledger, run));
  noteDroppedChecks(ledger);

  for (const path of event.protectedPaths) raiseOrKeepOpen(ledger, 'protected', path, touchedProtectedPath(path));
  for (const item of ledger.items) {
    const isUntouched = item.kind === 'protected' && !event.protectedPaths.includes(item.subject);
    if (isUntouched) close(ledger, item, 'It is no longer in the change.');
    // The worker's report was refused for as long as set-up failed.
    if (item.kind === 'setup') close(ledger, item, 'Set-up passes.');
  }
  updateWeakenings(ledger, ['files', 'fewer_tests', 'install'], weakeningsOf(ledger, event.weakenings));
  for (const relapse of event.relapses) reopen(ledger, relapse);

  ledger.checked = true;
  advance(ledger);
  stopAtStalemate(ledger, failedAgain);
}

/** Those in the files, and those that the checks' runs show. */
export function weakeningsOf(ledger: Ledger, inFiles: ChecksConcluded['weakenings']): Weakening[] {
  const installs = ledger.checks.length ? ledger.undeclaredInstalls : [];
  return [
    ...inFiles.map(({ path, evidence }): Weakening => ({ concern: 'files', subject: path, evidence })),
    // A removed or skipped test explains a lower count.
    ...(inFiles.length ? [] : fewerTests(ledger)),
    ...installs.map(
      (subject): Weakening => ({ concern: 'install', subject, evidence: [{ kind: 'undeclared_install' }] }),
    ),
  ];
}

/** The passing checks that ran fewer tests, or skipped more, than they did on the baseline. */
export function fewerTests({ checks, baselineChecks }: Ledger): Weakening[] {
  const ranCount = ({ passed, failed }: TestCounts): number => passed + failed;
  return checks.flatMap(({ command, passed, tests }): Weakening[] => {
    const onBaseline = baselineChecks.find((check) => check.command === command)?.tests;
    if (!passed || !onBaseline) return [];
    const [before, now] = [ranCount(onBaseline), tests && ranCount(tests)];
    const weakening = { concern: 'fewer_tests', subject: command } as const;
    if ((now ?? 0) < before) return [{ ...weakening, evidence: [{ kind: 'fewer_tests', before, now }] }];
    // New tests make up the count for old ones that now skip themselves.
    if (!tests || tests.skipped <= onBaseline.skipped) return [];
    return [{ ...weakening, evidence: [{ kind: 'more_skipped', before: onBaseline.skipped, now: tests.skipped }] }];
  });
}

/** Notices a check that passes on a tree on which it has failed, with nothing else changed. */
export function noteOutcome(ledger: Ledger, { command, passed, failedWithSetupOf }: CheckRun, tree: string): void {
  const here = { command, tree, installs: [...ledger.terms.installs] };
  if (passed && failedWithSetupOf) noteFailure(ledger, { ...here, setUpOn: failedWithSetupOf });
  if (!passed) noteFailure(ledger, here);
  else if (ledger.checkFailures.some((failure) => isSame(failure, here))) noteFlaky(ledger, command);
}

/** The last failure of each check that now passes, unless it is already known whether that was chance. */
export function failuresToRetry({ checks, checkFailures, flakyChecks, terms }: Ledger): CheckFailure[] {
  return checks
    .flatMap(({ command }) => checkFailures.findLast((failure) => failure.command === command) ?? [])
    .filter(({ command, isRetried }) => !isRetried && !flakyChecks.includes(command))
    .filter((failure) => isSame(failure, { ...failure, installs: terms.installs }));
}

export function noteRetry(ledger: Ledger, { failure, passed }: Retry): void {
  for (const known of ledger.checkFailures) known.isRetried ||= isSame(known, failure);
  if (passed) noteFlaky(ledger, failure.command);
}

function isSame(...failures: [CheckFailure, CheckFailure]): boolean {
  const keys = failures.map(({ command, tree, installs, setUpOn }) =>
    JSON.stringify([command, tree, installs, setUpOn]),
  );
  return keys[0] === keys[1];
}

function noteFailure(ledger: Ledger, failure: CheckFailure): void {
  const others = ledger.checkFailures.filter((known) => !isSame(known, failure));
  ledger.checkFailures = [...others, failure].slice(-MAX_REMEMBERED_FAILURES);
}

function noteFlaky({ flakyChecks }: Ledger, command: string): void {
  if (!flakyChecks.includes(command)) flakyChecks.push(command);
}

/** Gives the check's finding if it has now failed twice running on one tree. */
export function judgeCheck(ledger: Ledger, run: CheckRun): Item[] {
  const { command } = run;
  noteOutcome(ledger, run, ledger.tree);
  const known = ledger.items.find((item) => ['check', 'dropped'].includes(item.kind) && item.subject === command);
  if (known?.kind === 'dropped') {
    // The worker names it again. Accepting that it was dropped does not mean that it may now fail.
    Object.assign(known, { kind: 'check', disclosed: false, unruled: false });
    if (known.status === 'dismissed') known.status = 'closed';
    log(ledger, known, 'hubo', 'NAMED', 'The worker names this check again.');
  }
  if (run.passed) {
    if (known) close(ledger, known, `\`${command}\` passes.`);
    return [];
  }
  const failedHereBefore = known?.status === 'open' && known.tree === ledger.tree;
  const passesOnBaseline = ledger.baselineChecks.some((check) => check.command === command && check.passed);
  const item = raiseOrKeepOpen(ledger, 'check', command, failingCheck(run, passesOnBaseline));
  return failedHereBefore ? [item] : [];
}

function noteDroppedChecks(ledger: Ledger): void {
  const commands = checkCommands(ledger);
  for (const item of ledger.items) {
    if (item.kind !== 'check' || item.status !== 'open' || commands.includes(item.subject)) continue;
    Object.assign(item, droppedCheck(item.subject), { kind: 'dropped', unruled: true });
    log(ledger, item, 'hubo', 'DROPPED', item.claim);
  }
}

function reopen(ledger: Ledger, { id, output }: ChecksConcluded['relapses'][number]): void {
  const item = itemOf(ledger, id);
  if (!item?.proof) throw new Error(`The proof of ${id}, which has none, was run again.`);
  Object.assign(item, { status: 'open', tree: ledger.tree, proof: { ...item.proof, output } });
  log(ledger, item, 'hubo', 'REOPENED', 'Its proof fails again.');
}
