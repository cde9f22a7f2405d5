// The ledger is the state of a session's argument. This file has its types, and the queries that the rules share.

import type { Budget, Decision, Mode } from '../api/request.ts';
import type { Service, Variables } from '../api/surroundings.ts';
import type { Secret } from '../secrets.ts';
import type { CrossCheck } from './evidence/cross-check.ts';
import type { CheckFailure, Doubt } from './evidence/doubts.ts';
import type { TestCounts } from './evidence/test-counts.ts';
import type { Concern, Evidence } from './evidence/weakening.ts';
import type { CommandsRun, StatedFinding } from './exchange/exchange.ts';
import { MODES, type Side } from './modes.ts';
import type { OutsidePlay } from './outside.ts';
import type { Proof, ProofResult, Skipped } from './reports.ts';
import type { StoredEscalation } from './waiting/escalations.ts';

export type Phase = 'preparing' | Side | 'checks' | 'delivering' | 'cancelling' | 'agreed' | 'cancelled' | 'failed';

export interface Ledger {
  mode: Mode;
  terms: Terms;
  phase: Phase;
  round: number;
  /** Rises whenever a role's turn starts. A turn that pauses for a budget or a block keeps its number. */
  turn: number;
  /** Only the items that can still matter. The store keeps the rest, so that late rounds are as quick as the first. */
  items: Item[];
  counts: { items: number; hubo: number; review: number; escalations: number; returns: number; amendments: number };
  escalation: StoredEscalation | null;
  /** The decision that has won the open escalation, until the workflow takes it. */
  claim: { decision: Decision; by: string } | null;
  /** The snapshot under judgement. */
  tree: string;
  /** This round's checks so far. */
  checks: CheckRun[];
  /** Whether the checks of `tree` are complete, under the terms as they stand. */
  checked: boolean;
  /** The challenger's verdict in this round. */
  verdict: 'CLEAR' | 'FINDINGS' | null;
  workerChecks: string[];
  /** Whether the baseline run is still to be made under the terms as they stand. */
  baselineDue: boolean;
  /** Whether the user gave no checks, so that the baseline run looks for the project's own. */
  discovers: boolean;
  /** How the session's checks, and those of the worker's that have failed, fare on the baseline. */
  baselineChecks: Pick<CheckRun, 'command' | 'passed' | 'tests'>[];
  /** The last set-up and cross-check. It holds for as long as its key is the ledger's `verificationKey`. */
  verification: { key: string; crossCheck: CrossCheck | null; hasFailed: boolean; doubts?: Doubt[] } | null;
  /** The latest failures, and the checks that went on to pass on a tree where they had failed. */
  checkFailures: CheckFailure[];
  flakyChecks: string[];
  /** Those of the worker's install commands that changed no tracked file. */
  undeclaredInstalls: string[];
  /** From the author's last report. */
  summary: string;
  commitMessage: string | null;
  /** How many notes and answers there are, and how many of them each side has been given. */
  guidance: Record<'given' | Side, number>;
  /** The limitations that each side's last report states. */
  limitations: Record<Side, string[]>;
  /** From the challenger's last report. */
  remarks?: string[];
  ran?: Partial<Record<Side, CommandsRun>>;
  skipped: Skipped[];
  /** The files in which redaction hid a part of the work from the reviewer. */
  redacted?: string[];
  outside?: Partial<Record<Side, OutsidePlay>>;
  /** Whether the change has ever been merged into the user's working tree. */
  applied: boolean;
  wasLastApplyRefused?: boolean;
  chore: Chore | null;
}

/** What a user has asked for after the session ended. */
export type Chore = 'apply' | 'erase';

/** The parts of the request that a decision or the worker can change. */
export interface Terms {
  setup: string[];
  /** The worker's own install commands, which follow `setup` in every checkout. */
  installs: string[];
  checks: string[];
  env?: Variables;
  /** The secrets of an `env` that was replaced. They stay hidden. */
  formerSecrets?: Secret[];
  services?: Service[];
  protect: string[];
  checkTimeoutSeconds: number;
  engines: Record<Side, string>;
  budget: Budget;
}

export interface CheckRun {
  command: string;
  passed: boolean;
  exitCode: number | null;
  ending: string;
  output: string;
  /** Null if the output is not that of a known test runner. */
  tests: TestCounts | null;
  seconds: number;
  /** False if it ran with what set-up had made of another tree. */
  hasOwnSetup: boolean;
  /** Which tree that was. */
  setUpOn?: string;
  /** It ran a second time, because it had failed with the set-up of this other tree. */
  failedWithSetupOf?: string;
  /** The user's dependency folders that the checkout had a copy of. */
  copied?: string[];
  /** The snapshot's files that it rewrote. Of the last check, only the tests'. */
  rewrote?: string[];
  /** The tests' files that set-up had rewritten. */
  rewrittenBySetup?: string[];
}

export type ItemKind =
  /** By the challenger: an R finding or a critique. */
  | 'raised'
  /** An F finding. It is the author's work, so it does not stand in the way of agreement. */
  | 'review'
  /** By Hubo, closed by passing. */
  | 'check'
  | 'setup'
  | 'protected'
  /** By Hubo, for the reviewer to rule on. */
  | 'weakening'
  | 'dropped';

export interface Item extends StatedFinding {
  status: 'open' | 'closed' | 'withdrawn' | 'dismissed';
  history: { round: number; by: string; action: string; evidence: string }[];
  kind: ItemKind;
  /** What kind of weakening it is, if it is one. */
  concern?: Concern;
  /** A weakening's evidence as data. Its `evidence` is made from this, and is only for reading. */
  observed?: Evidence[];
  ordinal: number;
  /** A critique's F id or "omission"; the command or path of an H finding. */
  subject: string;
  /** The author's answer, until it is ruled on. */
  answer: { disposition: string; evidence: string } | null;
  /** Towards a stalemate: answers given, and disputes ruled OPEN in a row. */
  answers: number;
  disputes: number;
  upheld: boolean;
  /** Where it was raised or last ruled OPEN. */
  tree: string;
  /** A weakening goes to the reviewer before the worker has to answer it. */
  unruled: boolean;
  /** The reviewer or the user let a weakening stand, or the reviewer dropped a proof. */
  disclosed: boolean;
  proof: (Proof & ProofResult) | null;
}

export function newLedger(mode: Mode, terms: Terms): Ledger {
  return {
    mode,
    terms,
    phase: 'preparing',
    round: 0,
    turn: 0,
    items: [],
    counts: { items: 0, hubo: 0, review: 0, escalations: 0, returns: 0, amendments: 0 },
    escalation: null,
    claim: null,
    tree: '',
    checks: [],
    checked: false,
    verdict: null,
    workerChecks: [],
    baselineDue: false,
    discovers: false,
    baselineChecks: [],
    verification: null,
    checkFailures: [],
    flakyChecks: [],
    undeclaredInstalls: [],
    summary: '',
    commitMessage: null,
    guidance: { given: 0, author: 0, challenger: 0 },
    limitations: { author: [], challenger: [] },
    skipped: [],
    applied: false,
    chore: null,
  };
}

/** What stands in the way of agreement. */
export function openItems(ledger: Ledger): Item[] {
  return ledger.items.filter((item) => item.status === 'open' && item.kind !== 'review');
}

export function awaitingAnswer(ledger: Ledger): Item[] {
  return openItems(ledger).filter((item) => !item.answer && !item.unruled);
}

export function awaitingRuling(ledger: Ledger): Item[] {
  return openItems(ledger).filter((item) => !closesByPassing(item));
}

export function closesByPassing(item: Item): boolean {
  return item.kind === 'check' || item.kind === 'setup' || item.kind === 'protected';
}

export function canonicalReview(ledger: Ledger): Item[] {
  return ledger.items.filter((item) => item.kind === 'review' && item.status === 'open');
}

export function itemOf(ledger: Ledger, id: string): Item | undefined {
  return ledger.items.find((item) => item.id === id);
}

/** The session's checks, then the worker's, less those that the user waived. */
export function checkCommands(ledger: Ledger): string[] {
  const waived = ledger.items.filter((item) => item.status === 'dismissed' && item.kind === 'check');
  const named = new Set([...ledger.terms.checks, ...ledger.workerChecks]);
  return [...named].filter((command) => !waived.some((item) => item.subject === command));
}

export function nextCheck(ledger: Ledger): string | undefined {
  return checkCommands(ledger)[ledger.checks.length];
}

/** Changes whenever a decision changes how checks are run. */
export function termsKey({ counts }: Ledger): string {
  return `${counts.amendments}`;
}

export function verificationKey(ledger: Ledger): string {
  return JSON.stringify([ledger.tree, termsKey(ledger), ledger.terms.installs, checkCommands(ledger)]);
}

/** Whether the last set-up and the cross-check have been made for the tree under judgement, or need not be. */
export function isVerified(ledger: Ledger): boolean {
  const hasSetup = MODES[ledger.mode].gatesOnChecks && setupOf(ledger.terms).length > 0;
  return (!hasSetup && !checkCommands(ledger).length) || crossCheckOf(ledger) !== undefined;
}

/** Undefined if the tree under judgement has not been verified, and null if that ended before the cross-check. */
export function crossCheckOf(ledger: Ledger): CrossCheck | null | undefined {
  return ledger.verification?.key === verificationKey(ledger) ? ledger.verification.crossCheck : undefined;
}

export function roleOf(ledger: Pick<Ledger, 'mode'>, side: Side): string {
  return MODES[ledger.mode][side].role;
}

export function idsOf(items: { id: string }[]): string {
  return items.map((item) => item.id).join(', ');
}

/** The commands that prepare a checkout: the session's set-up, and then the worker's own installs. */
export function setupOf({
  setup,
  installs,
}: Pick<Terms, 'setup' | 'installs'>): { command: string; byWorker: boolean }[] {
  return [
    ...setup.map((command) => ({ command, byWorker: false })),
    ...installs.map((command) => ({ command, byWorker: true })),
  ];
}
