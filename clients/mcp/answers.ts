// What the tools say. Each answer ends with the one thing that the host's model should do next.

import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { EXTERNAL } from '../../protocol/api/play.ts';
import { escalationSchema, type Session, sessionSchema } from '../../protocol/api/session.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import { missingKeyOf } from '../../protocol/ledger/waiting/escalations.ts';
import { asMarkdown, entryText, outcomeText } from '../../protocol/text/formats/transcript.ts';
import type { Host } from './hosts.ts';
import { nextPage, sizeOf } from './pages.ts';
import { awaitedSubagent, wakeText } from './subagents.ts';
import { type News, progressText } from './wait.ts';

/** The part of a host's output limit that is kept for the escalation, and for all else that is not a report. */
const ESCALATION_BYTES = 800;
const FRAME_BYTES = 800;

const cursorSchema = z.object({
  id: z.string(),
  after: z.int(),
  resume: z.string().optional(),
  woken: z.int().optional(),
});
type Cursor = z.infer<typeof cursorSchema>;

const shownEscalationSchema = escalationSchema.omit({ cause: true });

export const answerSchema = sessionSchema.pick({ id: true, status: true }).extend({
  escalation: shownEscalationSchema.nullable(),
  text: z.string().optional().describe('The whole answer, for hosts that show their model only this object.'),
  next: cursorSchema.optional().describe('The arguments of the next hubo_wait. Absent once all is told.'),
});

/** Confirms a call that changed the session. `after` is given if it is known how many reports the host has had. */
export function receipt(done: string, session: Session, host: Host, after?: number): CallToolResult {
  const next = after === undefined ? undefined : { id: session.id, after };
  const step = next ? waitCall(next) : 'go on with hubo_wait from the last report that you had';
  return answer(session, [`${done} session ${session.id}: ${session.links.web}`, `Next: ${step}.`], next, host);
}

/** `briefs` are the texts for the host's subagents. The author's can begin at once, and its turn is the first. */
export function startAnswer(session: Session, briefs: string[], host: Host): CallToolResult {
  const { id, mode, engines, links } = session;
  const begins = engines.author === EXTERNAL;
  const next = { id, after: 0, ...(begins && { woken: 1 }) };
  const start = begins ? `Start the ${MODES[mode].author.role}'s subagent. In the same reply, ` : '';
  return answer(
    session,
    [`Started session ${id}: ${links.web}`, ...briefs, `Next: ${start}${waitCall(next)}.`],
    next,
    host,
  );
}

export function waitAnswer({ session, entries }: News, from: Omit<Cursor, 'id'>, host: Host): CallToolResult {
  const { id, status, escalation } = session;
  const texts = entries.map((entry) => entryText(entry, asMarkdown));
  // The result's summary is that of the author's last report, which the host has shown already.
  const result = session.result && { ...session.result, summary: '' };
  if (status !== 'running') texts.push(outcomeText({ ...session, result }, asMarkdown) + choicesText(session));
  const page = nextPage(texts, from.resume, host.outputBytes - ESCALATION_BYTES - FRAME_BYTES);
  // A subagent stops when the session waits, so after a decision it has to be woken again.
  const woken = escalation ? undefined : from.woken;
  const next = {
    id,
    after: from.after + Math.min(page.finished, entries.length),
    resume: page.resume,
    woken,
  };
  const reply = (step: string, cursor?: Cursor): CallToolResult => answer(session, [...page.texts, step], cursor, host);

  const show = 'Next: show the user all of the above, word for word';
  const awaited = awaitedSubagent(session);
  if (awaited && !escalation && page.finished === texts.length) {
    const after = { ...next, woken: awaited.turn };
    const wake = wakeText(id, awaited, waitCall(after), from.woken);
    return reply(texts.length ? `${show}. ${wake}` : `Next: ${wake}`, after);
  }
  if (!texts.length) {
    return reply(`No new report. ${asMarkdown(progressText(session))}\n\nNext: ${waitCall(next)}.`, next);
  }
  if (status === 'running' || session.decisionPending || page.finished < texts.length) {
    return reply(`${show}. There is more, so ${waitCall(next)}.`, next);
  }
  if (!escalation) return reply(`${show}. The session has ended.`);
  if (missingKeyOf(escalation)) {
    const amend = { id, escalationId: escalation.id, amend: { engines: { author: EXTERNAL, challenger: EXTERNAL } } };
    const offer = `If they would rather have your subagents play the roles, call hubo_decide with ${JSON.stringify(amend)}`;
    return reply(`${show}. ${offer}. Once they have run a command, or after that, ${waitCall(next)}.`, next);
  }
  const decide = `call hubo_decide with their answer and ${JSON.stringify({ id, escalationId: escalation.id })}`;
  return reply(`${show}, and ask them to decide. Only once they have, ${decide}, and then ${waitCall(next)}.`, next);
}

export function listAnswer(sessions: Session[]): CallToolResult {
  const rows = sessions.map(({ id, status, mode, repo, title }) => [id, status, mode, repo ?? '-', title]);
  const lines = rows.map((row) => `- ${asMarkdown(row.join(' | ')).replaceAll('\n', ' ')}`);
  return { content: [{ type: 'text', text: lines.join('\n') || 'There are no sessions.' }] };
}

function answer(session: Session, parts: string[], next: Cursor | undefined, host: Host): CallToolResult {
  const { id, status } = session;
  const text = parts.join('\n\n');
  // The typed cause would repeat the question, and every byte counts against the host's limit.
  let escalation = session.escalation && shownEscalationSchema.parse(session.escalation);
  if (escalation && Number.isFinite(host.outputBytes) && sizeOf(escalation) > ESCALATION_BYTES) {
    escalation = { ...escalation, question: 'It is long: hubo_wait gives it whole, as text.', options: [] };
  }
  const structuredContent = { id, status, escalation, ...(!host.passesText && { text }), next };
  return { content: [{ type: 'text', text }], structuredContent };
}

function choicesText({ id, escalation }: Session): string {
  if (!escalation) return '';
  // The service has the environment of the command that started it, and a key must not pass through a conversation.
  const key = missingKeyOf(escalation);
  if (key) return `\n\nTo go on, run this in a terminal where Hubo runs: \`hubo stop && ${key}=… hubo decide ${id}\``;
  const lines = escalation.options.map((option) => `- ${asMarkdown(option).replaceAll('\n', ' ')}`);
  return lines.length ? `\n\nOptions:\n${lines.join('\n')}` : '';
}

function waitCall(cursor: Cursor): string {
  return `call hubo_wait with ${JSON.stringify(cursor)}`;
}
