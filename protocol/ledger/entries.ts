// Each event that the user and the roles should read, as an entry of the exchange.

import type { Decision } from '../api/request.ts';
import type { ExchangeEntry } from '../api/session.ts';
import { findingRow } from '../text/transcript.ts';
import type { ChecksConcluded } from './checks.ts';
import { isCritique } from './items.ts';
import { canonicalReview, type Item, type Ledger } from './ledger.ts';
import { MODES } from './modes.ts';
import type { LedgerEvent } from './record.ts';
import { type Reported, statementOf } from './take-report.ts';

type Sections = Record<string, string[][]>;

/** Sections that record what a role did. They are for the user; the other role judges the work itself. */
export const TRAIL_TITLES = ['Files read', 'Commands run'] as const;

// Enough for a test runner's totals. The whole output is in the session's `checks`.
const PASSING_TAIL_LINES = 8;
const PASSING_TAIL_CHARACTERS = 400;

export function entryOf(before: Ledger, after: Ledger, event: LedgerEvent): ExchangeEntry | undefined {
  const { round } = before;
  switch (event.type) {
    case 'reported':
      return reportEntry(before, after, event);
    case 'checksConcluded':
      return checksEntry(before, after, event);
    case 'decided':
      return entry('user', round, 'User · decision', event.decision.text, decisionSections(before, event));
    case 'noted':
      return entry('user', round, 'User · note', event.text, byline(event.by));
    default:
      return undefined;
  }
}

/** An item in the columns of its kind. */
export function itemRow(ledger: Ledger, item: Item): string[] {
  if (!isCritique(ledger, item)) return findingRow(item);
  return [item.id, item.subject, item.claim, item.evidence, item.requiredOutcome];
}

export function proofRows({ id, proof }: Item): string[][] {
  if (!proof) return [];
  const files = (proof.files ?? []).map(({ path, content }) => [id, `file ${path}`, content]);
  return [[id, 'command', proof.command], ...files, [id, 'output', proof.output]];
}

function reportEntry(before: Ledger, after: Ledger, { side, report, turnLog }: Reported): ExchangeEntry {
  const { mode, round } = before;
  const { title, heading } = MODES[mode][side];
  const stage = side === 'author' && round > 0 ? 'response' : 'round';
  const raised = after.items.filter((item) => item.ordinal > before.counts.items);
  const reproven = [...report.rulings, ...report.findings].flatMap(({ id, proof }) => (id && proof ? [id] : []));
  const isReview = mode === 'review' && side === 'author';
  const { question } = report;

  const sections: Sections = {
    Responses: report.responses.map(({ id, disposition, evidence }) => [id, disposition, evidence]),
    Rulings: report.rulings.map(({ id, status, evidence, proof }) =>
      proof === null ? [id, status, evidence, 'proof dropped'] : [id, status, evidence],
    ),
    Withdrawn: report.withdrawn.map((id) => [id]),
    [mode === 'review' ? 'Critiques' : 'Findings']: isReview ? [] : raised.map((item) => itemRow(after, item)),
    'Canonical review': isReview && !question ? canonicalReview(after).map(findingRow) : [],
    Proofs: after.items.filter((item) => raised.includes(item) || reproven.includes(item.id)).flatMap(proofRows),
    'Not numbered, because of the question': question ? unnumberedRows(report) : [],
    Question: question ? [[question.text]] : [],
    Options: (question?.options ?? []).map((option) => [option]),
    'Checks named': (report.checks ?? []).map((command) => [command]),
    Skipped: report.skipped.map(({ path, reason }) => [path, reason]),
    Limitations: report.limitations.map((limitation) => [limitation]),
    [TRAIL_TITLES[0]]: turnLog.filesRead.map((path) => [path]),
    [TRAIL_TITLES[1]]: turnLog.commands.map(({ command, ending }) => [command, ending]),
  };
  return {
    ...entry(side, round, `${title} · ${stage} ${round}`, report.summary, sections),
    heading: `${heading} ${stage.toUpperCase()} ${round}`,
    verdict: question ? null : (report.verdict ?? null),
  };
}

function unnumberedRows({ findings, critiques }: Reported['report']): string[][] {
  return [
    ...findings.map((finding) => findingRow({ ...statementOf(finding), id: finding.id ?? 'new', proven: false })),
    ...critiques.map((one) => ['new', one.about, one.challenge, one.evidence, one.requiredReconciliation]),
  ];
}

function checksEntry(before: Ledger, after: Ledger, { relapses }: ChecksConcluded): ExchangeEntry | undefined {
  const logged = (item: Item): number => before.items.find(({ id }) => id === item.id)?.history.length ?? 0;
  const changed = after.items.filter((item) => item.history.length > logged(item));
  const result = entry('hubo', before.round, `Hubo · checks ${before.round}`, '', {
    Checks: before.checks.map(({ command, passed, ending, output }) =>
      passed ? [command, 'passed', tailOf(output)] : [command, `failed (${ending})`],
    ),
    Findings: changed.filter(({ status }) => status === 'open').map(findingRow),
    Closed: changed
      .filter(({ status }) => status !== 'open')
      .map(({ id, history }) => [id, history.at(-1)?.evidence ?? '']),
    'Closed findings whose proofs fail again': relapses.map(({ id, output }) => [id, output]),
  });
  return result.sections.length ? result : undefined;
}

function tailOf(output: string): string {
  return output
    .trimEnd()
    .split('\n')
    .slice(-PASSING_TAIL_LINES)
    .join('\n')
    .slice(-PASSING_TAIL_CHARACTERS)
    .toWellFormed();
}

function decisionSections(before: Ledger, { decision, by }: { decision: Decision; by: string }): Sections {
  const settings = (values: object = {}): string[][] =>
    Object.entries(values).map(([name, value]) => [name, JSON.stringify(value)]);
  const { id = '', kind = '', question = '' } = before.escalation ?? {};
  return {
    // A role that did not ask, or whose context has been renewed, needs the question to understand the answer.
    Answers: [kind === 'question' || kind === 'stalemate' ? [id, kind, question] : [id, kind]],
    Rulings: (decision.rulings ?? []).map(({ id: ruled, ruling }) => [ruled, ruling]),
    Budget: settings(decision.budget),
    Amended: settings(decision.amend),
    ...byline(by),
  };
}

function byline(by: string): Sections {
  return { By: by === 'user' ? [] : [[by]] };
}

function entry(
  side: ExchangeEntry['side'],
  round: number,
  label: string,
  summary: string | undefined,
  all: Sections,
): ExchangeEntry {
  const sections = Object.entries(all).flatMap(([title, rows]) => (rows.length ? [{ title, rows }] : []));
  return { side, round, label, heading: null, verdict: null, summary: summary ?? '', sections };
}
