// What a session waits for when it needs the user.
import type { Budget } from '../../api/request.ts';
import type { Recorded } from '../../recorded.ts';
import type { Block } from './blocks.ts';
import type { Spent } from './budget.ts';

export interface StoredEscalation {
  id: string;
  kind: 'question' | 'stalemate' | 'budget' | 'blocked';
  options: string[];
  findingIds: string[];
  cause: EscalationCause;
}

export type EscalationCause = Question | Stalemate | Pause | Recorded;

/** The causes that interrupt a turn, which goes on from the same step after the decision. */
export type Pause = BudgetReached | Block;

interface Question {
  kind: 'question';
  role: string;
  text: string;
}

export interface BudgetReached {
  kind: 'budget';
  budget: Budget;
  spent: Spent;
}

export interface Stalemate {
  kind: 'stalemate';
  authorRole: string;
  /** The files have gone back to an earlier state for the second time. */
  treeRepeats: boolean;
  disputes: Dispute[];
}

/** An open id with the last word of each side. */
export interface Dispute {
  id: string;
  reason: DisputeReason;
  claim: string;
  evidence: string;
  requiredOutcome: string;
  proofCommand: string | null;
  answer: Position | null;
  ruling: Position | null;
  /** It is a check or a protected path, so dismissing it waives that for the session. */
  isWaivable: boolean;
}

export type DisputeReason =
  | { kind: 'still_open' | 'check_failed_twice' | 'disputed_twice' | 'protected_path' | 'fails_on_baseline' }
  | { kind: 'too_many_answers'; answers: number };

interface Position {
  by: string;
  action: string;
  evidence: string;
}

export function escalationId(count: number): string {
  return `E${count}`;
}

/** The variable that a session is blocked for, if an engine lacks its key or the key is no good. */
export function missingKeyOf({ cause }: Pick<StoredEscalation, 'cause'>): string | undefined {
  if (cause.kind === 'key_missing' || cause.kind === 'key_malformed') return cause.variable;
  return (cause.kind === 'call_rejected' && cause.problem === 'bad_key' && cause.variable) || undefined;
}
