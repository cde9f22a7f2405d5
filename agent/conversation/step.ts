// One step of a turn: a model call, and the tools that it asks for. After a crash it goes on from the journal.

import type { Side } from '../../protocol/ledger/modes.ts';
import type { TurnInput } from '../../protocol/workflow.ts';
import type { AgentAttempt } from '../attempt.ts';
import { beginTurn } from '../briefing/briefing.ts';
import { awaitCalls, forgetMove, takeCalls } from '../outside/moves.ts';
import { prepareCheckout } from './checkouts.ts';
import { Conversation } from './conversation.ts';
import { isPlayedOutside } from './engine-choice.ts';
import { callModel } from './model-call.ts';
import { runCalls } from './tool-calls.ts';

/** The turn goes on, once these delegates have run. */
export interface StepOutcome {
  delegates: string[];
  /** A role that is played from outside has its move. The turn goes on when it is woken, or after this long. */
  waitMs?: number;
}

/** Gives nothing once the turn is over or paused. */
export async function step(
  attempt: AgentAttempt,
  input: TurnInput,
  workflowId: string,
): Promise<StepOutcome | undefined> {
  const side = sideAtWork(attempt, input.turn);
  if (!side) return undefined;
  const stored = await Conversation.load(attempt, input.conversation);
  if (!stored && input.conversation !== side) return undefined;
  const conversation = stored ?? (await Conversation.create(attempt, side, side));
  if (isFinished(conversation)) return undefined;

  if (conversation.state.turn !== input.turn) await beginTurn(attempt, conversation);
  const isOutside = isPlayedOutside(attempt, side);
  if (isOutside) await takeCalls(attempt, conversation);
  else if (!conversation.pendingCalls.length) {
    await forgetMove(attempt);
    attempt.requireBudget();
    await prepare(attempt, side);
    await callModel(attempt, conversation);
  }
  const delegates = await runCalls(attempt, conversation);
  if (!sideAtWork(attempt, input.turn) || isFinished(conversation)) return undefined;
  if (!isOutside) return { delegates };
  await prepare(attempt, side);
  return { delegates, waitMs: await awaitCalls(attempt, conversation, workflowId) };
}

/** Set-up or a service that fails should do so before a call is paid for. Otherwise the checkout is made while the model thinks. */
async function prepare(attempt: AgentAttempt, side: Side): Promise<void> {
  const prepared = prepareCheckout(attempt, side);
  if (attempt.ledger.terms.setup.length || attempt.ledger.terms.services?.length) await prepared;
}

function sideAtWork({ ledger }: AgentAttempt, turn: number): Side | undefined {
  const { phase, escalation } = ledger;
  return (phase === 'author' || phase === 'challenger') && ledger.turn === turn && !escalation ? phase : undefined;
}

function isFinished({ state }: Conversation): boolean {
  return typeof state.delegation?.conclusion === 'string';
}
