// An entry of the exchange as it is shown: a label, a summary and titled rows.

import { OPERATOR } from '../api/operator.ts';
import type { ExchangeEntry, Section } from '../api/session.ts';
import type {
  BaselineEntry,
  ChecksEntry,
  DecisionEntry,
  ReportEntry,
  StatedCheck,
  StatedCritique,
  StatedFinding,
  StoredEntry,
} from '../ledger/exchange/exchange.ts';
import { MODES } from '../ledger/modes.ts';
import { crossCheckText } from './cross-check.ts';
import { causeText } from './escalations.ts';
import { testCountsText } from './hubo-findings.ts';
import { noticeText } from './outside.ts';
import { remedyText } from './repository/remedies.ts';
import { evidenceText } from './weakenings.ts';

const TITLES = {
  responses: 'Responses',
  rulings: 'Rulings',
  withdrawn: 'Withdrawn',
  findings: 'Findings',
  critiques: 'Critiques',
  review: 'Canonical review',
  remarks: 'Remarks, which need no answer',
  proofs: 'Proofs',
  unnumbered: 'Not numbered, because of the question',
  question: 'Question',
  options: 'Options',
  namedChecks: 'Checks named',
  commitMessage: 'Commit message',
  skipped: 'Skipped',
  limitations: 'Limitations',
  filesRead: 'Files read',
  commands: 'Commands run',
  setup: 'Set-up',
  checks: 'Checks',
  remedy: 'Likely remedy',
  installs: "The worker's installs, which the checks ran with",
  weakenings: 'Weakened tests',
  crossCheck: 'Cross-check',
  closed: 'Closed',
  relapses: 'Closed findings whose proofs fail again',
  answers: 'Answers',
  userRulings: 'Rulings',
  budget: 'Budget',
  amended: 'Amended',
  by: 'By',
};

type SectionKind = keyof typeof TITLES;
type Rows = Partial<Record<SectionKind, string[][]>>;

export function exchangeEntryOf(content: StoredEntry): ExchangeEntry {
  const { round } = content;
  const plain = { round, heading: null, verdict: null, content };
  switch (content.kind) {
    case 'report': {
      const { side, verdict, summary } = content;
      const { title, heading } = MODES[content.mode][side];
      const stage = side === 'author' && round > 0 ? 'response' : 'round';
      return {
        ...plain,
        side,
        label: `${title} · ${stage} ${round}`,
        heading: `${heading} ${stage.toUpperCase()} ${round}`,
        verdict,
        summary,
        sections: sectionsOf(reportRows(content)),
      };
    }
    case 'baseline':
      return {
        ...plain,
        side: 'hubo',
        label: 'Hubo · baseline',
        summary: baselineText(content),
        sections: sectionsOf({
          setup: oneEach(content.setup ?? []),
          checks: content.checks.map(checkRow),
          remedy: content.remedy ? [[remedyText(content.remedy)]] : [],
        }),
      };
    case 'checks':
      return {
        ...plain,
        side: 'hubo',
        label: `Hubo · checks ${round}`,
        summary: '',
        sections: sectionsOf(checksRows(content)),
      };
    case 'notice':
      return { ...plain, side: 'hubo', label: 'Hubo · notice', summary: noticeText(content), sections: [] };
    case 'decision':
    case 'note': {
      const rows = {
        ...(content.kind === 'decision' && decisionRows(content)),
        by: content.by === OPERATOR ? [] : [[content.by]],
      };
      return {
        ...plain,
        side: 'user',
        label: `User · ${content.kind}`,
        summary: content.text ?? '',
        sections: sectionsOf(rows),
      };
    }
  }
}

export function findingRow({
  id,
  severity,
  location,
  claim,
  evidence,
  requiredOutcome,
  proven,
}: StatedFinding): string[] {
  const place = location ? `${location.path}:${location.line}` : '-';
  return [id, severity, place, claim, evidence, requiredOutcome, ...(proven ? ['proven'] : [])];
}

export function critiqueRow({ id, about, challenge, evidence, requiredReconciliation }: StatedCritique): string[] {
  return [id, about, challenge, evidence, requiredReconciliation];
}

export function proofRows({
  id,
  command,
  files = [],
  output,
  failsOnBaseline,
}: ReportEntry['proofs'][number]): string[][] {
  return [
    [id, 'command', command],
    ...files.map(({ path, content }) => [id, `file ${path}`, content]),
    [id, 'output', output],
    ...(failsOnBaseline === undefined ? [] : [[id, 'on the baseline', failsOnBaseline ? 'fails too' : 'passes']]),
  ];
}

function reportRows(report: ReportEntry): Rows {
  const { question, turnLog } = report;
  return {
    responses: report.responses.map(({ id, disposition, evidence }) => [id, disposition, evidence]),
    rulings: report.rulings.map(({ id, status, evidence, dropsProof }) => [
      id,
      status,
      evidence,
      ...(dropsProof ? ['proof dropped'] : []),
    ]),
    withdrawn: oneEach(report.withdrawn),
    findings: report.findings.map(findingRow),
    critiques: report.critiques.map(critiqueRow),
    review: report.review.map(findingRow),
    proofs: report.proofs.flatMap(proofRows),
    remarks: oneEach(report.remarks ?? []),
    ...(question && {
      unnumbered: [...question.findings.map(findingRow), ...question.critiques.map(critiqueRow)],
      question: [[question.text]],
      options: oneEach(question.options),
    }),
    namedChecks: oneEach(report.checks),
    commitMessage: report.commitMessage ? [[report.commitMessage]] : [],
    skipped: report.skipped.map(({ path, reason }) => [path, reason]),
    limitations: oneEach(report.limitations),
    filesRead: oneEach(turnLog.filesRead),
    commands: turnLog.commands.map(({ command, ending }) => [command, ending]),
  };
}

function baselineText({ discovered, checks }: BaselineEntry): string {
  const passed = checks.every((check) => check.passed);
  if (!discovered) return passed ? 'The checks pass before the change.' : 'A check fails before anything is changed.';
  return passed
    ? "Hubo found the project's test command. It passes before the change, and is a check of this session."
    : "Hubo found the project's test command, but it fails before anything is changed, so it is not a check of this session.";
}

function checkRow({ command, passed, ending, tail, tests }: StatedCheck): string[] {
  const detail = passed && tests ? testCountsText(tests) : tail;
  return passed ? [command, 'passed', detail] : [command, `failed (${ending})`, ...(detail ? [detail] : [])];
}

function checksRows({
  checks,
  installs = [],
  weakenings = [],
  crossCheck,
  findings,
  closed,
  relapses,
}: ChecksEntry): Rows {
  return {
    checks: checks.map(checkRow),
    installs: oneEach(installs),
    weakenings: weakenings.map(({ subject, evidence }) => [subject, evidenceText(evidence)]),
    crossCheck: crossCheck ? [[crossCheckText(crossCheck)]] : [],
    findings: findings.map(findingRow),
    closed: closed.map(({ id, evidence }) => [id, evidence]),
    relapses: relapses.map(({ id, output }) => [id, output]),
  };
}

function decisionRows({ answers: { id, kind, cause }, rulings = [], budget = {}, amend = {} }: DecisionEntry): Rows {
  const settings = (values: object): string[][] =>
    Object.entries(values).map(([name, value]) => [name, JSON.stringify(value)]);
  return {
    answers: [cause ? [id, kind, causeText(cause)] : [id, kind]],
    userRulings: rulings.map((one) => [one.id, one.ruling]),
    budget: settings(budget),
    amended: settings(amend),
  };
}

function oneEach(texts: string[]): string[][] {
  return texts.map((text) => [text]);
}

function sectionsOf(all: Rows): Section[] {
  const entries = Object.entries(all) as [SectionKind, string[][]][];
  return entries.flatMap(([kind, rows]) => (rows.length ? [{ kind, title: TITLES[kind], rows }] : []));
}
