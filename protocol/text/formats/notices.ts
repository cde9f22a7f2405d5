// What a webhook is told when a session waits or ends.

import type { Config } from '../../api/config.ts';
import type { Escalation, Session } from '../../api/session.ts';
import { MODES } from '../../ledger/modes.ts';
import { accountOf } from '../account.ts';
import { cut, oneLine } from '../shorten.ts';
import { asPlainText } from './transcript.ts';

/** ntfy turns a message over 4,096 bytes into an attachment, and a character can take three. */
const MAX_DETAIL_CHARACTERS = 900;
const MAX_PART_CHARACTERS = 130;

type Format = Config['webhooks'][number]['format'];

/** `escalation` is the one that the session waited on, which may have been answered since. Null for its end. */
export function noticeOf(
  session: Session,
  escalation: Escalation | null,
  format: Format,
): { type: string; body: string } {
  const { id, mode, task, title, repo, round, result, failure, usage, links } = session;
  const status = escalation ? 'waiting' : session.status;
  if (format === 'json') {
    const data = { id, mode, task, title, repo, status, round, escalation, result, failure, usage, links };
    const payload = { type: `session.${status}`, timestamp: new Date().toISOString(), data };
    return { type: 'application/json', body: JSON.stringify(payload) };
  }

  const headline = `Hubo ${id} ${escalation ? `needs your decision (${escalation.kind})` : status}: ${title}`;
  const detail = cut(escalation?.question ?? failure?.message ?? outcomeOf(session), MAX_DETAIL_CHARACTERS);
  const text = asPlainText([headline, detail, links.web].filter(Boolean).join('\n'));
  if (format === 'text') return { type: 'text/plain; charset=utf-8', body: text };
  // Slack reads <…> as a link or a mention, and would fetch any address in the text for a preview.
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const message = { text: escaped, mrkdwn: false, unfurl_links: false, unfurl_media: false };
  return { type: 'application/json', body: JSON.stringify(message) };
}

/** The account, with each part cut short so that the limitations at its end still fit. */
function outcomeOf(session: Session): string {
  const { mode, result, findings } = session;
  if (!result) return '';
  const open = findings.filter(({ status }) => status === 'open').length;
  const first = MODES[mode].delivers ? result.branch && `Branch: ${result.branch}` : `Findings: ${open}.`;
  const parts = accountOf(session).map(({ kind, title, rows }) => {
    if (['findings', 'ran', 'remarks'].includes(kind)) return '';
    if (kind === 'limitations') return [`${title}:`, ...rows.map((row) => oneLine(row.join()))].join('\n');
    return kind === 'files' ? title : oneLine(`${title}: ${rows.join('; ')}`, MAX_PART_CHARACTERS);
  });
  return [first, oneLine(result.summary, MAX_PART_CHARACTERS), ...parts].filter(Boolean).join('\n');
}
