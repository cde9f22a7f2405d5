// The exchange as it is stored: every accepted report, round of checks, decision and note.

import type { Decision, Mode } from '../../api/request.ts';
import type { Remedy } from '../../repository/remedies.ts';
import type { CrossCheck } from '../evidence/cross-check.ts';
import type { TestCounts } from '../evidence/test-counts.ts';
import type { Weakening } from '../evidence/weakening.ts';
import type { Side } from '../modes.ts';
import type { NoticeEntry } from '../outside.ts';
import type { Proof, ProofResult, Response, Severity, Skipped } from '../reports.ts';
import type { EscalationCause, StoredEscalation } from '../waiting/escalations.ts';

export type StoredEntry = ReportEntry | BaselineEntry | ChecksEntry | DecisionEntry | NoteEntry | NoticeEntry;

export interface ReportEntry {
  kind: 'report';
  mode: Mode;
  side: Side;
  round: number;
  summary: string;
  verdict: 'CLEAR' | 'FINDINGS' | null;
  responses: Response[];
  rulings: { id: string; status: string; evidence: string; dropsProof: boolean }[];
  withdrawn: string[];
  /** What the challenger raised in this report. */
  findings: StatedFinding[];
  critiques: StatedCritique[];
  /** The whole canonical review after a main reviewer's report. */
  review: StatedFinding[];
  proofs: (Proof & ProofResult & { id: string })[];
  /** A report with a question changes no finding, so what it raises gets no number. */
  question: { text: string; options: string[]; findings: StatedFinding[]; critiques: StatedCritique[] } | null;
  checks: string[];
  commitMessage?: string;
  skipped: Skipped[];
  limitations: string[];
  remarks?: string[];
  turnLog: TurnLog;
}

/** What Hubo saw a role do in one turn. */
export interface TurnLog {
  filesRead: string[];
  commands: { command: string; ending: string }[];
}

/** How many commands a role ran in the whole session, and the last of them. */
export interface CommandsRun {
  count: number;
  last: TurnLog['commands'];
}

export interface BaselineEntry {
  kind: 'baseline';
  round: number;
  /** Whether Hubo found the commands itself. They are then the session's only if all of them passed. */
  discovered: boolean;
  /** The set-up that goes with commands which Hubo found. */
  setup?: string[];
  /** What the first failure's output suggests that the project lacks in the sandbox. */
  remedy?: Remedy;
  /** The project's usual test commands that are not among the checks. */
  usualChecks?: string[];
  checks: StatedCheck[];
}

export interface StatedCheck {
  command: string;
  passed: boolean;
  ending: string;
  /** The end of its output. Empty where a finding has the output, or the counts of tests say enough. */
  tail: string;
  tests?: TestCounts | null;
  seconds?: number;
}

export interface ChecksEntry {
  kind: 'checks';
  round: number;
  checks: StatedCheck[];
  /** The worker's install commands that the checks ran with. */
  installs?: string[];
  /** In a review they are facts for both roles, and not findings. */
  weakenings?: Weakening[];
  crossCheck?: CrossCheck;
  findings: StatedFinding[];
  closed: { id: string; evidence: string }[];
  relapses: { id: string; output: string }[];
}

export interface DecisionEntry extends Omit<Decision, 'escalationId'> {
  kind: 'decision';
  round: number;
  by: string;
  /** A role that did not ask, or whose context has been renewed, needs the cause to understand the answer. */
  answers: Pick<StoredEscalation, 'id' | 'kind'> & { cause: EscalationCause | null };
}

export interface NoteEntry {
  kind: 'note';
  round: number;
  by: string;
  text: string;
}

export interface StatedFinding {
  id: string;
  severity: Severity;
  location: { path: string; line: number } | null;
  claim: string;
  evidence: string;
  requiredOutcome: string;
  proven: boolean;
}

export interface StatedCritique {
  id: string;
  about: string;
  challenge: string;
  evidence: string;
  requiredReconciliation: string;
}

export function isFromUser(entry: StoredEntry): entry is DecisionEntry | NoteEntry {
  return entry.kind === 'decision' || entry.kind === 'note';
}
