// The exchange as text. Only Hubo's own words begin a line, so nothing that a user or a model wrote can pass for a
// label, a heading, a row or a verdict.
import type { ExchangeEntry, Finding, Session } from '../api/session.ts';

/** Makes foreign text harmless in the medium that it is shown in. */
export type Escape = (text: string) => string;

/** For terminals: drops control characters and those that reorder text. */
export const asPlainText: Escape = (text) =>
  text.replace(/\r\n?|[\u2028\u2029]/g, '\n').replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');

/** For Markdown: also defuses HTML, links, images, link definitions and the transcript's own labels. */
export const asMarkdown: Escape = (text) =>
  asPlainText(text)
    .replace(/<(?=[a-z/!?])/gi, '&lt;')
    .replace(/\](?=[(:])/g, ']\\')
    .replace(/( · [a-z]+(?: \d+)?)\]/g, '$1\\]');

export function transcriptText(session: Session, entries: ExchangeEntry[]): string {
  const pair = session.mode === 'review' ? 'REVIEWER/CRITIC' : 'WORKER/REVIEWER';
  const exchange = entries.map((entry) => entryText(entry, asMarkdown));
  const task = session.task ? [`Task:\n${quote(session.task, asMarkdown)}`] : [];
  const parts = [`# Hubo session ${session.id}`, ...task, outcomeText(session, asMarkdown)];
  return `${[...parts, `## ${pair} EXCHANGE TRANSCRIPT`, ...exchange].join('\n\n')}\n`;
}

export function entryText({ label, heading, verdict, summary, sections }: ExchangeEntry, escaped: Escape): string {
  const body = sections.map(({ title, rows }) => sectionText(title, rows, escaped));
  return [`[${label}]`, heading, verdict, summary && quote(summary, escaped), ...body].filter(Boolean).join('\n\n');
}

/** How the session stands: for a review, the canonical review. */
export function outcomeText(session: Session, escaped: Escape): string {
  const { mode, status, round, result, failure, escalation } = session;
  const open = session.findings.filter((finding) => finding.status === 'open');
  const parts = [`Outcome: ${status}${status === 'failed' ? '' : `, in round ${round}`}.`];
  if (failure) parts.push(`Cause: ${failure.code}\n${quote(failure.message, escaped)}`);
  if (escalation) parts.push(`Waiting for a decision (${escalation.kind}):\n${quote(escalation.question, escaped)}`);
  if (result?.branch) parts.push(`Branch: ${escaped(result.branch)}`);
  if (result?.applied) parts.push('The change is applied to the working tree.');

  const reviewTitle = status === 'agreed' ? 'Canonical review' : 'Review so far, not agreed';
  if (mode === 'review' && status === 'agreed' && !open.length) parts.push(`${reviewTitle}: no findings.`);
  const sections: [string, string[][]][] = [
    [mode === 'review' ? reviewTitle : 'Open findings', open.map(findingRow)],
    ['Changed files', mode === 'implement' ? (result?.files ?? []).map((path) => [path]) : []],
    ['Limitations', (result?.limitations ?? []).map((limitation) => [limitation])],
  ];
  for (const [title, rows] of sections) if (rows.length) parts.push(sectionText(title, rows, escaped));
  return parts.join('\n\n');
}

export function findingRow(finding: Omit<Finding, 'status' | 'history'>): string[] {
  const { id, severity, location, claim, evidence, requiredOutcome, proven } = finding;
  const place = location ? `${location.path}:${location.line}` : '-';
  return [id, severity, place, claim, evidence, requiredOutcome, ...(proven ? ['proven'] : [])];
}

function sectionText(title: string, rows: string[][], escaped: Escape): string {
  const cell = (text: string): string => escaped(text).replaceAll('|', '\\|').replaceAll('\n', '\n  > ');
  const lines = rows.map((row) => row.map(cell).join(' | '));
  // A row of the ledger begins with its id, and is a paragraph. Any other may begin with foreign text, so it is a bullet.
  const isOfLedger = rows.every((row) => row.length > 2 && /^[RHFC][\d.]+$/.test(row[0] ?? '')) && title !== 'Checks';
  return isOfLedger
    ? [`${title}:`, ...lines].join('\n\n')
    : [`${title}:`, ...lines.map((line) => `- ${line}`)].join('\n');
}

export function quote(text: string, escaped: Escape): string {
  return escaped(text).trimEnd().replace(/^/gm, '> ');
}
