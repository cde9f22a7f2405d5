// When a conversation outgrows the model's context it goes on in a new segment, which Hubo builds from the store. The
// model's own summary improves that segment, but nothing depends on it.

import type { Critique, Finding } from '../../protocol/api/session.ts';
import type { Message } from '../../protocol/conversation.ts';
import { proofsOf } from '../../protocol/ledger/exchange/entries.ts';
import type { StoredEntry } from '../../protocol/ledger/exchange/exchange.ts';
import { isFromUser } from '../../protocol/ledger/exchange/exchange.ts';
import { isCritique, statedCritique } from '../../protocol/ledger/items.ts';
import type { Item, Ledger } from '../../protocol/ledger/ledger.ts';
import { critiqueRow, findingRow, proofRows } from '../../protocol/text/entries.ts';
import { namedRowsText } from '../../protocol/text/named-rows.ts';
import { cut, latestWithin } from '../../protocol/text/shorten.ts';
import { Blocked } from '../../service/errors.ts';
import { entriesAfter, guidanceOf } from '../../store/events.ts';
import { settledItems } from '../../store/views.ts';
import type { AgentAttempt } from '../attempt.ts';
import { picturesOf } from '../briefing/attachments.ts';
import { dutyOf, isNewsTo, workFor } from '../briefing/briefing.ts';
import { openingOf } from '../briefing/opening.ts';
import { tagged, taggedEntry } from '../briefing/tags.ts';
import type { Conversation } from './conversation.ts';
import { engineOf } from './engine-choice.ts';

const FULL_AT = 0.8;
const CHARACTERS_IN_A_TOKEN = 3;
const MAX_RENEWALS = 3;
const RECENT_ENTRIES = 12;
const RECENT_ITEMS = 200;
const RECENT_ACTIONS = 30;

export const SUMMARY_REQUEST =
  'Your context is nearly full, so you will go on in a new one. It will hold the task, the decisions and the open ' +
  'findings. Reply now with text only: what you have done and learnt, what you ruled out, and what you were about to do.';

export function isNearlyFull(conversation: Conversation, limitTokens: number): boolean {
  const [, ...unanswered] = conversation.lastExchange;
  const added = unanswered.reduce((sum, one) => sum + (one.role === 'result' ? one.result.text : one.text).length, 0);
  // With only a reply or two there is nothing to sum up, and a new segment would be no smaller.
  const hasHistory = conversation.messages.filter(({ role }) => role === 'model').length > 2;
  return hasHistory && conversation.state.contextTokens + added / CHARACTERS_IN_A_TOKEN > FULL_AT * limitTokens;
}

export async function renew(attempt: AgentAttempt, conversation: Conversation): Promise<void> {
  const { state } = conversation;
  const { redact } = attempt.services;
  const { db } = attempt.services.store;
  if (state.renewals >= MAX_RENEWALS) {
    throw new Blocked({ kind: 'context_too_small', role: conversation.role });
  }
  state.renewals += 1;
  // In characters, for each part that may be cut: a twelfth of the context, and less each time that it did not fit.
  const room = Math.min(engineOf(attempt, state.side).contextTokens, 200_000) / 4 ** state.renewals;

  const guidance = (await guidanceOf(db, attempt.id)).filter((entry) => isNewsTo(state.side, entry));
  const recent = await entriesAfter(db, attempt.id, Math.max(attempt.state.entryCount - RECENT_ENTRIES, 0));
  const summary = state.renewal?.summary;
  const parts = [
    await openingOf(attempt, conversation),
    ...guidance.map(taggedEntry),
    ...(state.delegation ? [] : latestReports(recent, room)),
    state.delegation ? '' : await redact(ledgerText(attempt.ledger)),
    state.delegation ? '' : settledText(await settledItems(db, attempt.id, RECENT_ITEMS), room),
    await workFor(attempt, conversation, true),
    tagged('renewal', await redact(recordOf(conversation, room)), 'your context was full and has been renewed'),
    summary && tagged('summary', cut(summary, 2 * room), 'in your own words'),
    await dutyOf(attempt, conversation),
  ];
  const opening: Message = {
    role: 'user',
    text: parts.filter(Boolean).join('\n\n'),
    images: await picturesOf(attempt),
  };
  conversation.beginSegment([opening, ...lastCalls(conversation, room)]);
  Object.assign(state, { renewal: null, contextTokens: 0 });
  await conversation.save(attempt);
}

function latestReports(entries: StoredEntry[], room: number): string[] {
  const reports = entries.filter((entry) => !isFromUser(entry)).map(taggedEntry);
  return latestWithin(reports, 2 * room, (text) => text.length);
}

/** So that a point which was settled is not raised again. */
function settledText(items: (Finding | Critique)[], room: number): string {
  const rows = items.map((item) => {
    const claim = 'claim' in item ? item.claim : item.challenge;
    return `${item.id} (${item.status}): ${claim}\nEvidence: ${item.evidence}\nSettled by: ${item.history.at(-1)?.evidence ?? ''}`;
  });
  const kept = latestWithin(rows.reverse(), room, (text) => text.length);
  return kept.length ? tagged('settled', kept.join('\n')) : '';
}

/** Word for word, whatever the room: the open items with their histories and proofs, and those that the user settled. */
function ledgerText(ledger: Ledger): string {
  const describe = (item: Item): string => {
    const history = item.history
      .slice(1)
      .map(({ round, by, action, evidence }) => `Round ${round}, ${by}, ${action}: ${evidence}`);
    const statement = isCritique(ledger, item)
      ? namedRowsText('critiques', [critiqueRow(statedCritique(item))])
      : namedRowsText('findings', [findingRow(item)]);
    const proofs = namedRowsText('proofs', proofsOf(item).flatMap(proofRows));
    return [statement, `Status: ${item.status}`, ...history, proofs].filter(Boolean).join('\n');
  };
  const items = ledger.items.filter(({ status }) => status === 'open' || status === 'dismissed');
  return tagged('ledger', items.map(describe).join('\n\n') || 'Nothing is open.');
}

function recordOf({ state: { turnLog } }: Conversation, room: number): string {
  const commands = turnLog.commands
    .slice(-RECENT_ACTIONS)
    .map(({ command, ending }) => `${cut(command, 200)} (${ending})`);
  const lines = [
    'The files are as you left them, and diff shows the change so far.',
    `In this turn you have read: ${turnLog.filesRead.slice(-RECENT_ACTIONS).join(', ') || 'nothing'}.`,
    ...(commands.length ? ['Your last commands, latest first:', ...commands.reverse()] : []),
  ];
  return cut(lines.join('\n'), Math.max(room, 200));
}

/** The last reply and its results, so that the role sees where it was. Any text after them is in the new opening. */
function lastCalls(conversation: Conversation, room: number): Message[] {
  const [reply, ...after] = conversation.lastExchange;
  if (!reply) return [];
  const share = Math.max(room / Math.max(reply.calls.length, 1), 200);
  const shorten = (_: string, value: unknown): unknown => (typeof value === 'string' ? cut(value, share) : value);
  const calls = reply.calls.map((call) => ({ ...call, input: JSON.parse(JSON.stringify(call.input ?? {}, shorten)) }));
  const results = after.flatMap((message): Message[] =>
    message.role === 'result'
      ? [{ role: 'result', result: { ...message.result, text: cut(message.result.text, share), image: undefined } }]
      : [],
  );
  const endedTurn = after.some((message) => message.role === 'user' && message.beginsTurn);
  const text = endedTurn
    ? 'That ended your previous turn. The turn described above is new: begin it now.'
    : 'That was your last step. Go on with the turn described above.';
  const goOn: Message = { role: 'user', text };
  return [{ role: 'model', text: cut(reply.text, share), calls }, ...results, goOn];
}
