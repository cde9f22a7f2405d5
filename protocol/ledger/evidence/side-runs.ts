// What the runs that go on beside a role's turn do to the ledger: the baseline run, a review's checks, and the
// verification of a tree, which is its last set-up and its cross-check.
import type { Remedy } from '../../repository/remedies.ts';

import { failingSetup } from '../../text/hubo-findings.ts';
import { advance } from '../flow.ts';
import { type CheckRun, isVerified, type Ledger, termsKey, verificationKey } from '../ledger.ts';
import { MODES } from '../modes.ts';
import { isInRounds } from '../phases.ts';
import { type ChecksConcluded, judgeCheck, noteOutcome, noteRetry } from './checks.ts';
import type { CrossCheck } from './cross-check.ts';
import type { Doubt, Retry } from './doubts.ts';
import { isRaised, raiseOrKeepOpen, updateWeakenings } from './hubo-items.ts';
import type { Weakening } from './weakening.ts';

/** Each has the `key` that `dueSideRun` gave when the run began, so that a result which is out of date is dropped. */
export type SideRunEnded = BaselineRan | TargetChecked | Verified;

export interface BaselineRan {
  type: 'baselineRan';
  key: string;
  tree: string;
  runs: CheckRun[];
  /** The commands, if Hubo found them itself. They become the session's if they passed. */
  discovered: { setup: string[]; checks: string[] } | null;
  remedy?: Remedy;
  usualChecks?: string[];
}

export interface TargetChecked {
  type: 'targetChecked';
  key: string;
  runs: CheckRun[];
  weakenings: ChecksConcluded['weakenings'];
}

export interface Verified {
  type: 'verified';
  key: string;
  /** The checks once more, if they first ran with the set-up of another tree. */
  reruns: CheckRun[];
  setupFailure: CheckRun | null;
  crossCheck: CrossCheck | null;
  doubts?: Doubt[];
  /** The commands that fail in a fresh clone of the change, and not of the baseline. */
  weakenings?: Weakening[];
  retries?: Retry[];
}

/** The run that the ledger lacks next, named by the event that ends it. */
export function dueSideRun(ledger: Ledger): Pick<SideRunEnded, 'type' | 'key'> | undefined {
  if (!isInRounds(ledger)) return undefined;
  const { gatesOnChecks } = MODES[ledger.mode];
  if (ledger.baselineDue) return { type: 'baselineRan', key: termsKey(ledger) };
  if (!ledger.checked) return gatesOnChecks ? undefined : { type: 'targetChecked', key: termsKey(ledger) };
  if (isVerified(ledger) || (gatesOnChecks && ledger.phase === 'author')) return undefined;
  return { type: 'verified', key: verificationKey(ledger) };
}

export function takeSideRun(ledger: Ledger, event: SideRunEnded): void {
  if (event.type === 'baselineRan') takeBaselineRun(ledger, event);
  else if (event.type === 'targetChecked') Object.assign(ledger, { checks: event.runs, checked: true });
  else takeVerification(ledger, event);
}

function takeBaselineRun(ledger: Ledger, { runs, tree, discovered }: BaselineRan): void {
  ledger.baselineDue = false;
  ledger.baselineChecks = runs.map(({ command, passed, tests }) => ({ command, passed, tests }));
  for (const run of runs) noteOutcome(ledger, run, tree);
  if (!discovered || !runs.every(({ passed }) => passed)) return;
  Object.assign(ledger.terms, discovered);
  ledger.discovers = false;
}

function takeVerification(ledger: Ledger, event: Verified): void {
  const { key, reruns, setupFailure, crossCheck, doubts, weakenings, retries = [] } = event;
  const hasFailed = setupFailure !== null || reruns.some(({ passed }) => !passed);
  ledger.verification = { key, crossCheck, hasFailed, doubts };
  if (!MODES[ledger.mode].gatesOnChecks) return;

  if (reruns.length) ledger.checks = reruns;
  for (const run of reruns) judgeCheck(ledger, run);
  if (setupFailure) raiseOrKeepOpen(ledger, 'setup', setupFailure.command, failingSetup(setupFailure));
  for (const retry of retries) noteRetry(ledger, retry);
  if (weakenings) updateWeakenings(ledger, ['fresh_clone'], weakenings);
  if (crossCheck) updateWeakenings(ledger, ['cross_check'], objectionsToRaise(ledger, crossCheck));
  // As a rule the challenger is still at work, and its report moves the session on.
  if (ledger.phase === 'checks' && !ledger.escalation) advance(ledger);
}

/** A file that already has a finding about its tests gets no second one. The result still gives the objection. */
function objectionsToRaise(ledger: Ledger, { objections }: CrossCheck): Weakening[] {
  return objections
    .filter(({ path }) => !isRaised(ledger, { concern: 'files', subject: path }))
    .map(({ path, evidence }) => ({ concern: 'cross_check', subject: path, evidence: [evidence] }));
}
