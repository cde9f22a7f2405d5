import type { Progress, Result, Usage } from '../protocol/api/session.ts';
import type { Ledger } from '../protocol/ledger/ledger.ts';
import type { Limitation } from '../protocol/ledger/limitations.ts';
import type { Side } from '../protocol/ledger/modes.ts';
import { MODES } from '../protocol/ledger/modes.ts';
import { statusOf } from '../protocol/ledger/phases.ts';
import type { Spent } from '../protocol/ledger/waiting/budget.ts';
import type { Baseline } from '../protocol/repository/baseline.ts';
import type { FailureCause } from '../protocol/repository/failures.ts';
import type { ApplyPlan, BranchPlan } from '../protocol/repository/plans.ts';

/** All that changes about a session. But for the ledger's items it is small, and is rewritten with each change. */
export interface SessionState {
  ledger: Ledger;
  createdAt: number;
  /** In a cluster, the worker that has its files. The epoch rises with every move. */
  owner: { worker: string; epoch: number } | null;
  progress: Progress | null;
  /** The test commands that discovery has found, before the baseline run has shown whether they work. */
  foundChecks?: string[];
  /** After an outage: it has given up its place in the queue, or has taken a new one and may have to wait there. */
  outage?: 'leftQueue' | 'backInQueue';
  usage: Usage;
  workedMs: number;
  /** When work was last counted, so that delegates who work side by side are counted once. */
  workedUntil: number;
  /** Whether a role has had to wait longer than the short cache lifetime. */
  slow: boolean;
  eventCount: number;
  entryCount: number;
  packCount: number;
  escalatedAt: number;
  /** The tree that the last journalled tool result left in each side's checkout. */
  trees: Record<Side, string>;
  /** The tree of the stored diff. */
  diffTree: string | null;
  /** The limit that the diff of that tree is over. It is then not stored. */
  diffOverMegabytes?: number;
  /** The same, if only the diff that also has the earlier changes is over it. */
  earlierOverMegabytes?: number;
  /** In a follow-up, the tree before the earlier changes that its delivery found undone. */
  treeBeforeUndone?: string;
  /** The last apply also wrote earlier changes that the user had undone. */
  restoredEarlier?: boolean;
  leftOut?: LeftOut;
  /** The redaction markers that Hubo has made in this session. */
  markers?: string[];
  baseline: Baseline | null;
  plans: { branch?: BranchPlan; apply?: ApplyPlan };
  result: StoredResult | null;
  failure: FailureCause | null;
  /** The sides that agents from outside play, and the last move that one of them was offered. */
  joinedAgents?: Partial<Record<Side, JoinedAgent>>;
  move?: Move;
}

export interface JoinedAgent {
  keyHash: string | null;
  /** The side's engine when the key was given. */
  engine: string;
  playsBoth: boolean;
  /** The holder of this key has sent no calls yet, so it may know nothing. */
  isNew: boolean;
  /** The number of the side's latest move. */
  step: number;
  /** Where its last calls are in the conversation. */
  playedSeq: number | null;
}

/** It is withdrawn when a new agent joins, for which it is not enough. Once its calls are journalled it is gone. */
export interface Move {
  status: 'offered' | 'answered' | 'withdrawn';
  side: Side;
  turn: number;
  step: number;
  engine: string;
  /** The messages that it shows. With a prompt, they are all that the role needs. */
  fromSeq: number;
  toSeq: number;
  promptHash: string | null;
  /** The workflow that waits for it, since when, and how many escalations there had been by then. */
  workflowId: string;
  since: number;
  escalations: number;
}

/** Some of the worker's new files that are no part of its change. */
export interface LeftOut {
  /** Source files that git ignores. */
  ignored?: string[];
  /** A check's leftovers that were only found to be such in the worker's report, too late for it to keep them. */
  unannounced?: string[];
}

export interface StoredResult
  extends Pick<
    Result,
    | 'tree'
    | 'files'
    | 'diffstat'
    | 'includesEarlier'
    | 'commits'
    | 'branch'
    | 'delivered'
    | 'summary'
    | 'commitMessage'
    | 'remarks'
    | 'ran'
    | 'crossCheck'
  > {
  limitations: Limitation[];
}

export function newState(ledger: Ledger): SessionState {
  return {
    ledger,
    createdAt: Date.now(),
    owner: null,
    progress: progressOf('hubo', 'taking the baseline'),
    usage: { requests: 0, inputTokens: 0, outputTokens: 0, usd: 0 },
    workedMs: 0,
    workedUntil: 0,
    slow: false,
    eventCount: 0,
    entryCount: 0,
    packCount: 0,
    escalatedAt: 0,
    trees: { author: '', challenger: '' },
    diffTree: null,
    baseline: null,
    plans: {},
    result: null,
    failure: null,
  };
}

export function progressOf(who: string, doing: string, stalled = false): Progress {
  return { who, doing, stalled, since: new Date().toISOString() };
}

export function spentOf({ usage, workedMs, ledger }: SessionState): Spent {
  return { usd: usage.usd, minutes: workedMs / 60_000, rounds: ledger.round };
}

/** Whether the session needs a workflow to start, or to be told something, before it can go on. */
export function isUnsent(state: SessionState): boolean {
  const { phase, claim, chore, escalation } = state.ledger;
  const move = currentMove(state);
  if (move && move.status !== 'offered' && !escalation) return true;
  return phase === 'preparing' || phase === 'cancelling' || claim !== null || chore !== null;
}

/** The worker's files as last journalled, whether it has reported them or not. In review mode, the target. */
export function latestTreeOf({ ledger, trees }: SessionState): string {
  return MODES[ledger.mode].author.writes ? trees.author : ledger.tree;
}

/** A decision can leave a move behind, by starting another turn or amending the engines. */
export function currentMove({ move, ledger }: SessionState): Move | undefined {
  const isCurrent = move?.side === ledger.phase && move.turn === ledger.turn;
  return isCurrent && move.engine === ledger.terms.engines[move.side] ? move : undefined;
}

/** Whether it holds a place in the queue, which a session that waits for its agent or through an outage does not. */
export function isInLine(state: SessionState): boolean {
  return (
    statusOf(state.ledger) === 'running' && currentMove(state)?.status !== 'offered' && state.outage !== 'leftQueue'
  );
}
