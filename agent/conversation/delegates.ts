// The `delegate` tool. A delegate is a conversation of its own, which the turn's workflow runs as a child.

import { parseLeniently } from '../../protocol/api/lenient.ts';
import type { ToolCall } from '../../protocol/conversation.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import type { AgentAttempt } from '../attempt.ts';
import { delegateInput } from '../tools/toolbox.ts';
import { Conversation } from './conversation.ts';

/** Answers the calls whose delegates have finished, in order, and gives the ids of those that must run first. */
export async function collectDelegates(
  attempt: AgentAttempt,
  parent: Conversation,
  all: ToolCall[],
): Promise<string[]> {
  const { side, turnLog } = parent.state;
  const calls = MODES[attempt.ledger.mode][side].writes ? all.slice(0, 1) : all;
  const firstSeq = parent.nextSeq;
  const unfinished: string[] = [];
  for (const [at, call] of calls.entries()) {
    const task = parseLeniently(delegateInput, call.input).data?.task;
    // Named for the place that its result will take, which is the same at every try.
    const delegate =
      task === undefined ? undefined : await delegateFor(attempt, parent, `${parent.id}-${firstSeq + at}`, task);
    const conclusion = delegate?.state.delegation?.conclusion;
    if (delegate && conclusion === null) unfinished.push(delegate.id);
    if (unfinished.length) continue;

    if (!delegate || !conclusion) {
      parent.answer(call, 'Wrong input for delegate: `task` must say what the delegate is to do.', true);
      continue;
    }
    parent.answer(call, await attempt.services.redact(conclusion));
    turnLog.filesRead = [...new Set([...turnLog.filesRead, ...delegate.state.turnLog.filesRead])];
    turnLog.commands.push(...delegate.state.turnLog.commands);
  }
  await parent.save(attempt);
  return unfinished;
}

async function delegateFor(
  attempt: AgentAttempt,
  parent: Conversation,
  id: string,
  task: string,
): Promise<Conversation> {
  const stored = await Conversation.load(attempt, id);
  if (stored) return stored;
  const created = await Conversation.create(attempt, id, parent.state.side, task);
  await created.save(attempt);
  return created;
}
