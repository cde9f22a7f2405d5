// Makes the entry of the exchange for each event that the user and the roles should read.

import type { Decision } from '../../api/request.ts';
import { maskedVariables } from '../../secrets.ts';
import { weakeningsOf } from '../evidence/checks.ts';
import type { CrossCheck } from '../evidence/cross-check.ts';
import { isCritique, statedCritique, statedFinding } from '../items.ts';
import type { CheckRun } from '../ledger.ts';
import { canonicalReview, type Item, itemOf, type Ledger } from '../ledger.ts';
import { MODES } from '../modes.ts';
import type { LedgerEvent } from '../record.ts';
import { type Reported, statementOf } from '../take-report.ts';
import type { ChecksEntry, DecisionEntry, ReportEntry, StatedCheck, StoredEntry } from './exchange.ts';

// Enough for a test runner's totals. The whole output is in the session's `checks`.
const PASSING_TAIL_LINES = 8;
const PASSING_TAIL_CHARACTERS = 400;

export function entryOf(before: Ledger, after: Ledger, event: LedgerEvent): StoredEntry | undefined {
  switch (event.type) {
    case 'reported':
      return reportEntry(before, after, event);
    case 'checksConcluded':
      return checksEntry(before, after, before.checks, { relapses: event.relapses, installs: before.terms.installs });
    case 'baselineRan':
      if (!event.runs.length) return undefined;
      return {
        kind: 'baseline',
        round: before.round,
        discovered: event.discovered !== null,
        setup: event.discovered?.setup,
        remedy: event.remedy,
        usualChecks: event.usualChecks,
        checks: event.runs.map((run) => statedCheck(run, true)),
      };
    case 'targetChecked':
      return checksEntry(before, after, event.runs, { weakenings: weakeningsOf(after, event.weakenings) });
    case 'verified':
      return checksEntry(before, after, event.reruns, {
        crossCheck: event.crossCheck && hasApplied(event.crossCheck) ? event.crossCheck : undefined,
      });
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
    commitMessage: report.commitMessage,
    skipped,
    limitations,
    remarks: report.remarks,
    turnLog,
  };
}

export function proofsOf({ id, proof }: Item): ReportEntry['proofs'] {
  return proof ? [{ ...proof, id }] : [];
}

type Facts = Partial<Pick<ChecksEntry, 'relapses' | 'installs' | 'weakenings' | 'crossCheck'>>;

function checksEntry(before: Ledger, after: Ledger, runs: CheckRun[], facts: Facts): ChecksEntry | undefined {
  const changed = after.items.filter((item) => item.history.length > (itemOf(before, item.id)?.history.length ?? 0));
  const hasFacts = Boolean(facts.installs?.length || facts.weakenings?.length || facts.crossCheck);
  if (!runs.length && !changed.length && !hasFacts) return undefined;
  return {
    kind: 'checks',
    round: before.round,
    checks: runs.map((run) => statedCheck(run, !MODES[before.mode].gatesOnChecks)),
    findings: changed.filter(({ status }) => status === 'open').map(statedFinding),
    closed: changed
      .filter(({ status }) => status !== 'open')
      .map(({ id, history }) => ({ id, evidence: history.at(-1)?.evidence ?? '' })),
    relapses: [],
    ...facts,
  };
}

function hasApplied({ newTestsFailOnOldCode, oldTestsPassOnNewCode, objections, notDone }: CrossCheck): boolean {
  return newTestsFailOnOldCode !== null || oldTestsPassOnNewCode !== null || objections.length + notDone.length > 0;
}

/** `showsFailure` is for a run whose failure raises no finding, which would otherwise hold the output. */
function statedCheck(
  { command, passed, ending, output, tests, seconds }: CheckRun,
  showsFailure: boolean,
): StatedCheck {
  const lastLines = output.trimEnd().split('\n').slice(-PASSING_TAIL_LINES).join('\n');
  const passingTail = tests ? '' : lastLines.slice(-PASSING_TAIL_CHARACTERS).toWellFormed();
  return { command, passed, ending, tests, seconds, tail: passed ? passingTail : showsFailure ? output : '' };
}

function decisionEntry(
  { round, escalation }: Ledger,
  { escalationId: id, ...decision }: Decision,
  by: string,
): DecisionEntry {
  if (!escalation) throw new Error('A decision was taken with no escalation open.');
  const { kind, cause } = escalation;
  const answers = { id, kind, cause: kind === 'question' || kind === 'stalemate' ? cause : null };
  const { amend } = decision;
  const shown = amend?.env && { amend: { ...amend, env: maskedVariables(amend.env) } };
  return { kind: 'decision', round, by, answers, ...decision, ...shown };
}
