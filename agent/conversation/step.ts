// One step of a turn: a model call, and the tools that it asks for. After a crash it goes on from the journal.

import type { Side } from '../../protocol/ledger/modes.ts';
import type { TurnInput } from '../../protocol/workflow.ts';
import type { AgentAttempt } from '../attempt.ts';
import { beginTurn } from '../briefing/briefing.ts';
import { prepareCheckout } from './checkouts.ts';
import { Conversation } from './conversation.ts';
import { callModel } from './model-call.ts';
import { runCalls } from './tool-calls.ts';

/** The turn goes on, once these delegates have run. */
export interface StepOutcome {
  delegates: string[];
}

/** Gives nothing once the turn is over or paused. */
export async function step(attempt: AgentAttempt, input: TurnInput): Promise<StepOutcome | undefined> {
  const side = sideAtWork(attempt, input.turn);
  if (!side) return undefined;
  const stored = await Conversation.load(attempt, input.conversation);
  if (!stored && input.conversation !== side) return undefined;
  const conversation = stored ?? (await Conversation.create(attempt, side, side));
  if (isFinished(conversation)) return undefined;

  if (conversation.state.turn !== input.turn) await beginTurn(attempt, conversation);
  if (!conversation.pendingCalls.length) {
    attempt.requireBudget();
    const prepared = prepareCheckout(attempt, side);
    // Set-up that fails should do so before a call is paid for. Otherwise the checkout is made while the model thinks.
    if (attempt.ledger.terms.setup.length) await prepared;
    await callModel(attempt, conversation);
  }
  const delegates = await runCalls(attempt, conversation);
  return sideAtWork(attempt, input.turn) && !isFinished(conversation) ? { delegates } : undefined;
}

function sideAtWork({ ledger }: AgentAttempt, turn: number): Side | undefined {
  const { phase, escalation } = ledger;
  return (phase === 'author' || phase === 'challenger') && ledger.turn === turn && !escalation ? phase : undefined;
}

function isFinished({ state }: Conversation): boolean {
  return typeof state.delegation?.conclusion === 'string';
}
