// The exchange as text. Only Hubo's own words begin a line, so nothing that a user or a model wrote can pass for a
// label, a heading, a row or a verdict.

import type { ExchangeEntry, Section, Session } from '../../api/session.ts';
import { MODES } from '../../ledger/modes.ts';
import { accountOf } from '../account.ts';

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
  const { author, challenger } = MODES[session.mode];
  const pair = `${author.role}/${challenger.role}`.toUpperCase();
  const exchange = entries.map((entry) => entryText(entry, asMarkdown));
  const task = session.task ? [`Task:\n${quote(session.task, asMarkdown)}`] : [];
  const parts = [`# Hubo session ${session.id}`, ...task, outcomeText(session, asMarkdown)];
  return `${[...parts, `## ${pair} EXCHANGE TRANSCRIPT`, ...exchange].join('\n\n')}\n`;
}

type Layout = (section: Section, escaped: Escape) => string;

export function entryText(
  { label, heading, verdict, summary, sections }: ExchangeEntry,
  escaped: Escape,
  layout: Layout = sectionText,
): string {
  const body = sections.map((section) => layout(section, escaped));
  return [`[${label}]`, heading, verdict, summary && quote(summary, escaped), ...body].filter(Boolean).join('\n\n');
}

/** How the session stands: for a review, the canonical review. */
export function outcomeText(session: Session, escaped: Escape, layout: Layout = sectionText): string {
  const { mode, status, round, result, failure, escalation } = session;
  const open = session.findings.filter((finding) => finding.status === 'open');
  const parts = [`Outcome: ${status}${status === 'failed' ? '' : `, in round ${round}`}.`];
  if (failure) parts.push(`Cause: ${failure.code}\n${quote(failure.message, escaped)}`);
  if (escalation) parts.push(`Waiting for a decision (${escalation.kind}):\n${quote(escalation.question, escaped)}`);
  if (result?.summary.trim()) parts.push(quote(result.summary, escaped));
  if (!MODES[mode].delivers && status === 'agreed' && !open.length) parts.push('Canonical review: no findings.');
  parts.push(...accountOf(session).map((section) => layout(section, escaped)));
  if (result?.branch) parts.push(`Branch: ${escaped(result.branch)}`);
  if (result?.applied) parts.push('The change is applied to the working tree.');
  return parts.join('\n\n');
}

/** Their rows begin with an id, so each can be a paragraph. Other rows may begin with foreign text, and are bullets. */
const LEDGER_SECTIONS = ['responses', 'rulings', 'findings', 'critiques', 'review', 'proofs'];

export function sectionText({ kind, title, rows }: Section, escaped: Escape): string {
  const cell = (text: string): string => escaped(text).replaceAll('|', '\\|').replaceAll('\n', '\n  > ');
  const lines = rows.map((row) => row.map(cell).join(' | '));
  return LEDGER_SECTIONS.includes(kind)
    ? [`${title}:`, ...lines].join('\n\n')
    : [`${title}:`, ...lines.map((line) => `- ${line}`)].join('\n');
}

export function quote(text: string, escaped: Escape): string {
  return escaped(text).trimEnd().replace(/^/gm, '> ');
}
