// What a role is told when its turn begins or resumes: only what is new to it.
import type { StoredEntry } from '../../protocol/ledger/exchange/exchange.ts';
import { awaitingAnswer, awaitingRuling, idsOf, type Ledger, openItems } from '../../protocol/ledger/ledger.ts';
import { MODES, type Side } from '../../protocol/ledger/modes.ts';
import { entriesAfter, guidanceOf } from '../../store/events.ts';
import { progressOf } from '../../store/state.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { engineOf } from '../conversation/engine-choice.ts';
import { picturesOf } from './attachments.ts';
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
  conversation.announceTurn(
    [opening, ...news, work, await dutyOf(attempt, conversation)].filter(Boolean).join('\n\n'),
    opening ? await picturesOf(attempt) : undefined,
  );

  await conversation.save(attempt, (draft) => {
    draft.state.progress = progressOf(conversation.role, 'thinking');
    if (state.delegation) return;
    if (!MODES[ledger.mode][state.side].writes) draft.state.trees[state.side] = ledger.tree;
    // The count from before the news was read: a note that has come since is for the next call.
    draft.record({ type: 'guidanceHeard', side: state.side, guidance: ledger.guidance.given });
  });
}

/** Before each model call: the notes, decisions and results of Hubo's own runs that have come since the last one. */
export async function catchUp(attempt: AgentAttempt, conversation: Conversation): Promise<void> {
  const { state } = conversation;
  const { ledger, entryCount } = attempt.state;
  const wasPaused = state.escalationsHeard !== ledger.counts.escalations;
  if (!wasPaused && state.entriesHeard >= entryCount) return;
  if (wasPaused) Object.assign(state, { refusedReports: 0, renewals: 0, repetitionFrom: conversation.nextSeq });
  const news = await newsFor(attempt, conversation);
  if (news.length) conversation.tell(news.join('\n\n'));
  await conversation.save(attempt, (draft) => {
    if (!state.delegation) draft.record({ type: 'guidanceHeard', side: state.side, guidance: ledger.guidance.given });
  });
}

/** In a review, a failing check, a weakening or an objection of the cross-check raises no id, so the role must be told. */
export async function hasUnheardFacts(attempt: AgentAttempt, { state }: Conversation): Promise<boolean> {
  if (MODES[attempt.ledger.mode].gatesOnChecks || state.entriesHeard >= attempt.state.entryCount) return false;
  const entries = await entriesAfter(attempt.services.store.db, attempt.id, state.entriesHeard);
  return entries.some(
    (entry) =>
      entry.kind === 'checks' &&
      (entry.checks.some(({ passed }) => !passed) || entry.weakenings?.length || entry.crossCheck?.objections.length),
  );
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
    ledger.round ? 'Then report. Your summary replaces the last one, so it must cover the whole work.' : 'Then report.',
  ]
    .filter(Boolean)
    .join(' ');
}

function challengerDuty(ledger: Ledger): string {
  const due = awaitingRuling(ledger);
  const dismissed = ledger.items.filter(({ status }) => status === 'dismissed');
  return [
    `Judge the whole ${MODES[ledger.mode].delivers ? 'change' : 'review'}${due.length ? `, and rule on ${idsOf(due)}` : ''}.`,
    MODES[ledger.mode].gatesOnChecks && !ledger.checks.length && 'No check was run.',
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
  if (entry.kind === 'notice') return false;
  return (
    entry.kind !== 'decision' || Boolean(entry.text || entry.rulings?.length || Object.keys(entry.amend ?? {}).length)
  );
}
