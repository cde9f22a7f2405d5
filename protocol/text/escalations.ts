// An escalation as the question that is put to the user.
import type { Budget } from '../api/request.ts';
import type { Escalation } from '../api/session.ts';
import { limitsReached, suggestedBudget } from '../ledger/waiting/budget.ts';
import type {
  BudgetReached,
  Dispute,
  DisputeReason,
  EscalationCause,
  Stalemate,
  StoredEscalation,
} from '../ledger/waiting/escalations.ts';
import { blockText } from './blocks.ts';

const MAX_EVIDENCE_CHARACTERS = 4000;

export function escalationOf(stored: StoredEscalation): Escalation {
  const { cause } = stored;
  const suggested = cause.kind === 'budget' ? suggestedBudget(cause.budget, cause.spent) : {};
  return { ...stored, question: causeText(cause), suggestedBudget: suggested };
}

export function causeText(cause: EscalationCause): string {
  switch (cause.kind) {
    case 'question':
    case 'recorded':
      return cause.text;
    case 'budget':
      return budgetText(cause);
    case 'stalemate':
      return stalemateText(cause, cause.disputes.map(disputeText));
    default:
      return blockText(cause);
  }
}

function budgetText({ budget, spent }: BudgetReached): string {
  const sentences: Record<keyof Budget, string> = {
    usd: `It has spent ${spent.usd.toFixed(2)} USD, and its limit \`usd\` is ${budget.usd}.`,
    minutes: `It has worked for ${spent.minutes.toFixed(1)} minutes, and its limit \`minutes\` is ${budget.minutes}.`,
    rounds: `Round ${spent.rounds} is next, and its limit \`rounds\` is ${budget.rounds}.`,
  };
  const reached = limitsReached(budget, spent).map((name) => sentences[name]);
  return `The session has reached its budget. ${reached.join(' ')} Raise the limit to go on from this step, or cancel to keep the diff so far.`;
}

/** The web page lays the disputes out by itself, and so passes no `paragraphs`. */
export function stalemateText({ authorRole, treeRepeats, disputes }: Stalemate, paragraphs: string[] = []): string {
  const waiver = disputes.some(({ isWaivable }) => isWaivable)
    ? ', with that check or path waived for the session'
    : '';
  return [
    treeRepeats && 'The files have gone back to an earlier state for the second time. Say which state is right.',
    ...paragraphs,
    disputes.length &&
      `Uphold an id, and the ${authorRole} must do what it requires. Dismiss it, and it is settled as things stand${waiver}. ` +
        'Or answer in words, which both roles then follow.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function disputeHeading({ id, reason }: Dispute): string {
  return `${id} needs your decision: ${reasonText(reason)}.`;
}

function disputeText(dispute: Dispute): string {
  const { claim, evidence, requiredOutcome, proofCommand, answer, ruling } = dispute;
  return [
    disputeHeading(dispute),
    `Claim: ${indented(claim)}`,
    `Evidence: ${indented(evidence)}`,
    `Required: ${indented(requiredOutcome)}`,
    proofCommand && `Proof, which Hubo saw fail: ${indented(proofCommand)}`,
    ...[answer, ruling].map((side) => side && `The ${side.by} (${side.action}): ${indented(side.evidence)}`),
  ]
    .filter(Boolean)
    .join('\n');
}

function reasonText(reason: DisputeReason): string {
  switch (reason.kind) {
    case 'still_open':
      return 'it is open';
    case 'check_failed_twice':
      return 'it failed twice running on the same files';
    case 'disputed_twice':
      return 'it was disputed and kept open twice running';
    case 'too_many_answers':
      return `it is still open after ${reason.answers} answers`;
    case 'protected_path':
      return 'only you can lift the protection of a path';
    case 'fails_on_baseline':
      return 'only you can waive a check';
  }
}

/** Indented, so that no line of one role's text can pass for the other's. Long text keeps its end, where failures are. */
function indented(text: string): string {
  const shown = text.length > MAX_EVIDENCE_CHARACTERS ? `…${text.slice(-MAX_EVIDENCE_CHARACTERS)}` : text;
  return shown.trim().toWellFormed().replaceAll('\n', '\n    ');
}
