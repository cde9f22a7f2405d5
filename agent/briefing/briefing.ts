// What a role is told when its turn begins or resumes: only what is new to it.
import type { StoredEntry } from '../../protocol/ledger/exchange.ts';
import { awaitingAnswer, awaitingRuling, idsOf, type Ledger, openItems } from '../../protocol/ledger/ledger.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import { entriesAfter, guidanceOf } from '../../store/events.ts';
import { progressOf } from '../../store/state.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { engineOf } from '../conversation/engine-choice.ts';
import { instructionsFor } from './instructions.ts';
import { openingOf } from './opening.ts';
import { present } from './presentation.ts';
import { tagged, taggedEntry } from './tags.ts';

const WORK_BYTES_IN_A_TURN = 100_000;

export async function beginTurn(attempt: AgentAttempt, conversation: Conversation): Promise<void> {
  const { state } = conversation;
  const { ledger } = attempt;
  for (const call of conversation.pendingCalls) conversation.answer(call, 'Not run: your turn was ended.', true);
  Object.assign(state, {
    turn: ledger.turn,
    refusedReports: 0,
    running: null,
    turnLog: { filesRead: [], commands: [] },
  });

  const [opening, news, work] = await Promise.all([
    conversation.nextSeq ? '' : openingOf(attempt, conversation),
    newsFor(attempt, conversation),
    workFor(attempt, conversation, false),
  ]);
  conversation.announceTurn([opening, ...news, work, await dutyOf(attempt, conversation)].filter(Boolean).join('\n\n'));

  await conversation.save(attempt, (draft) => {
    draft.state.progress = progressOf(conversation.role, 'thinking');
    if (state.delegation) return;
    if (!MODES[ledger.mode][state.side].writes) draft.state.trees[state.side] = ledger.tree;
    // The count from before the news was read: a note that has come since is for the next turn.
    draft.record({ type: 'turnBegan', side: state.side, guidance: ledger.guidance.given });
  });
}

/** After a pause within a turn. */
export async function catchUp(attempt: AgentAttempt, conversation: Conversation): Promise<void> {
  const { state } = conversation;
  if (state.escalationsHeard === attempt.ledger.counts.escalations) return;
  Object.assign(state, { refusedReports: 0, renewals: 0 });
  const news = await newsFor(attempt, conversation);
  if (news.length) conversation.tell(news.join('\n\n'));
  await conversation.save(attempt);
}

/** The work, for a role that judges it, with the instructions of the folders that it touches. */
export async function workFor(attempt: AgentAttempt, conversation: Conversation, anew: boolean): Promise<string> {
  const { side, delegation, coverage, renewals } = conversation.state;
  if (delegation || MODES[attempt.ledger.mode][side].writes) return '';
  // A token is about three bytes, so this is a third of a small context, and less each time that it did not fit.
  const room = Math.min(WORK_BYTES_IN_A_TURN, engineOf(attempt, side).contextTokens) / 4 ** Math.max(renewals - 1, 0);
  const { text, paths } = await present(attempt, coverage, room, anew);
  return [await instructionsFor(attempt, conversation, paths), text].filter(Boolean).join('\n\n');
}

export async function dutyOf({ ledger, services }: AgentAttempt, { state }: Conversation): Promise<string> {
  if (state.delegation) return tagged('delegated-task', await services.redact(state.delegation.task), 'your part');
  return tagged('turn', state.side === 'author' ? authorDuty(ledger) : challengerDuty(ledger), `round ${ledger.round}`);
}

function authorDuty(ledger: Ledger): string {
  const due = awaitingAnswer(ledger);
  const upheld = due.filter((item) => item.upheld);
  const standing = openItems(ledger).filter((item) => item.answer);
  const start = MODES[ledger.mode].delivers ? 'Do the task' : 'Review the target';
  return [
    due.length ? `Answer ${idsOf(due)}.` : ledger.round ? "Act on the user's latest words." : `${start}.`,
    upheld.length && `The user upheld ${idsOf(upheld)}: you may not dispute that.`,
    standing.length && `Your answer to ${idsOf(standing)} stands.`,
    'Then report in full.',
  ]
    .filter(Boolean)
    .join(' ');
}

function challengerDuty(ledger: Ledger): string {
  const due = awaitingRuling(ledger);
  const dismissed = ledger.items.filter(({ status }) => status === 'dismissed');
  return [
    `Judge the whole ${MODES[ledger.mode].delivers ? 'change' : 'review'}${due.length ? `, and rule on ${idsOf(due)}` : ''}.`,
    MODES[ledger.mode].runsChecks && !ledger.checks.length && 'No check was run.',
    ledger.guidance.given && "Check that it keeps to the user's notes and decisions.",
    dismissed.length && `The user dismissed ${idsOf(dismissed)}: that is settled, so do not raise it again.`,
  ]
    .filter(Boolean)
    .join(' ');
}

async function newsFor(attempt: AgentAttempt, conversation: Conversation): Promise<string[]> {
  const { state } = conversation;
  const { db } = attempt.services.store;
  const isNewDelegate = state.delegation && !conversation.nextSeq;
  const entries = isNewDelegate
    ? await guidanceOf(db, attempt.id)
    : await entriesAfter(db, attempt.id, state.entriesHeard);
  state.entriesHeard = isNewDelegate ? attempt.state.entryCount : state.entriesHeard + entries.length;
  state.escalationsHeard = attempt.ledger.counts.escalations;
  return entries.filter((entry) => isNewsTo(state.side, entry)).map(taggedEntry);
}

/** A raised budget or a bare "try again" tells a role nothing. */
export function isNewsTo(side: Side, entry: StoredEntry): boolean {
  if (entry.kind === 'report') return entry.side !== side;
  return (
    entry.kind !== 'decision' || Boolean(entry.text || entry.rulings?.length || Object.keys(entry.amend ?? {}).length)
  );
}
