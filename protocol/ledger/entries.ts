// Makes the entry of the exchange for each event that the user and the roles should read.
import type { Decision } from '../api/request.ts';
import type { ChecksConcluded } from './checks.ts';
import type { ChecksEntry, DecisionEntry, ReportEntry, StoredEntry } from './exchange.ts';
import { isCritique, statedCritique, statedFinding } from './items.ts';
import { canonicalReview, type Item, itemOf, type Ledger } from './ledger.ts';
import type { LedgerEvent } from './record.ts';
import { type Reported, statementOf } from './take-report.ts';

// Enough for a test runner's totals. The whole output is in the session's `checks`.
const PASSING_TAIL_LINES = 8;
const PASSING_TAIL_CHARACTERS = 400;

export function entryOf(before: Ledger, after: Ledger, event: LedgerEvent): StoredEntry | undefined {
  switch (event.type) {
    case 'reported':
      return reportEntry(before, after, event);
    case 'checksConcluded':
      return checksEntry(before, after, event);
    case 'decided':
      return decisionEntry(before, event.decision, event.by);
    case 'noted':
      return { kind: 'note', round: before.round, by: event.by, text: event.text };
    default:
      return undefined;
  }
}

function reportEntry(before: Ledger, after: Ledger, { side, report, turnLog }: Reported): ReportEntry {
  const { summary, question, responses, withdrawn, skipped, limitations, checks = [] } = report;
  const added = after.items.filter((item) => item.ordinal > before.counts.items);
  const raised = added.filter((item) => item.kind === 'raised');
  const reproven = [...report.rulings, ...report.findings].flatMap(({ id, proof }) => (id && proof ? [id] : []));
  return {
    kind: 'report',
    mode: before.mode,
    side,
    round: before.round,
    summary,
    verdict: question ? null : (report.verdict ?? null),
    responses,
    rulings: report.rulings.map(({ id, status, evidence, proof }) => ({
      id,
      status,
      evidence,
      dropsProof: proof === null,
    })),
    withdrawn,
    findings: raised.filter((item) => !isCritique(after, item)).map(statedFinding),
    critiques: raised.filter((item) => isCritique(after, item)).map(statedCritique),
    review: side === 'author' && !question ? canonicalReview(after).map(statedFinding) : [],
    proofs: after.items.filter((item) => added.includes(item) || reproven.includes(item.id)).flatMap(proofsOf),
    question: question
      ? {
          text: question.text,
          options: question.options ?? [],
          findings: report.findings.map((one) => ({ ...statementOf(one), id: one.id ?? 'new', proven: false })),
          critiques: report.critiques.map((one) => ({ ...one, id: 'new' })),
        }
      : null,
    checks,
    skipped,
    limitations,
    turnLog,
  };
}

export function proofsOf({ id, proof }: Item): ReportEntry['proofs'] {
  return proof ? [{ ...proof, id }] : [];
}

function checksEntry(before: Ledger, after: Ledger, { relapses }: ChecksConcluded): ChecksEntry | undefined {
  const changed = after.items.filter((item) => item.history.length > (itemOf(before, item.id)?.history.length ?? 0));
  if (!before.checks.length && !changed.length && !relapses.length) return undefined;
  return {
    kind: 'checks',
    round: before.round,
    checks: before.checks.map(({ command, passed, ending, output }) => ({
      command,
      passed,
      ending,
      tail: passed ? tailOf(output) : '',
    })),
    findings: changed.filter(({ status }) => status === 'open').map(statedFinding),
    closed: changed
      .filter(({ status }) => status !== 'open')
      .map(({ id, history }) => ({ id, evidence: history.at(-1)?.evidence ?? '' })),
    relapses,
  };
}

function tailOf(output: string): string {
  const lastLines = output.trimEnd().split('\n').slice(-PASSING_TAIL_LINES);
  return lastLines.join('\n').slice(-PASSING_TAIL_CHARACTERS).toWellFormed();
}

function decisionEntry(
  { round, escalation }: Ledger,
  { escalationId: id, ...decision }: Decision,
  by: string,
): DecisionEntry {
  if (!escalation) throw new Error('A decision was taken with no escalation open.');
  const { kind, cause } = escalation;
  const answers = { id, kind, cause: kind === 'question' || kind === 'stalemate' ? cause : null };
  return { kind: 'decision', round, by, answers, ...decision };
}
