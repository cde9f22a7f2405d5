// The engine `external`, in place of a model call. What a model would be sent is offered to the agent as a move, and
// the calls that answer the move are the reply.
import { roleOf } from '../../protocol/ledger/ledger.ts';
import { Blocked } from '../../service/errors.ts';
import { agentOf, changeAgent, readCalls } from '../../store/access/joined-agents.ts';
import { writePrompt } from '../../store/conversations.ts';
import { currentMove, type Move, progressOf } from '../../store/state.ts';
import type { AgentAttempt } from '../attempt.ts';
import { newCoverage } from '../briefing/coverage.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { engineKindOf, OUTSIDE } from '../conversation/engine-choice.ts';
import { beforeReply, describe, takeReply } from '../conversation/model-call.ts';
import type { Reply } from '../engines/engine.ts';
import { promptOf } from '../prompts/prompt.ts';
import { beginWatch, watchWorkingTree } from './working-tree.ts';

const ABSENT_MINUTES = 30;
/** An agent that Hubo starts is looked after this often, so that another worker takes over from one that is gone. */
const ATTEND_EVERY_MS = 30_000;
/** By then the agent's host has dropped the start of the conversation, so the agent is told everything again. */
const SEGMENT_CHARACTERS = 600_000;

/** Journals the calls that have answered the move, if any have, as the role's reply. */
export async function takeCalls(attempt: AgentAttempt, conversation: Conversation): Promise<void> {
  const move = currentMove(attempt.state);
  if (move?.status !== 'answered') return;
  const { side, step, engine } = move;
  const sent = (await readCalls(attempt.services.store.db, attempt.id, side, step)) ?? [];
  const calls = sent.map(({ name, input = {} }, at) => ({ id: `played_${step}_${at}`, name, input }));
  const usage = { inputTokens: 0, outputTokens: 0, usd: 0 };
  const reply: Reply = { stop: 'complete', message: { role: 'model', text: '', calls }, usage };
  takeReply(conversation, reply);
  conversation.state.engine = OUTSIDE.identity;

  const doing = await describe(attempt, reply);
  const remarkOnWorkingTree = await watchWorkingTree(attempt, conversation, calls);
  await conversation.save(attempt, (draft) => {
    const { state } = draft;
    const { playsBoth } = agentOf(state, side);
    const known = state.ledger.outside?.[side];
    if (known?.engine !== engine || (playsBoth && !known.playsBoth)) {
      draft.record({ type: 'playedOutside', side, engine, playsBoth: playsBoth || !!known?.playsBoth });
    }
    remarkOnWorkingTree(draft);
    state.move = undefined;
    state.progress = progressOf(conversation.role, doing);
    draft.emit({ type: 'step', data: { who: conversation.role, round: state.ledger.round, doing, usd: 0 } });
  });
}

/** For a model that has taken the role over, after which a move that was on offer could never be answered. */
export async function forgetMove(attempt: AgentAttempt): Promise<void> {
  if (!attempt.state.move) return;
  await attempt.change(({ state }) => {
    state.move = undefined;
  });
}

/** Sees that a move is on offer, and gives how long the workflow may wait for its answer. */
export async function awaitCalls(
  attempt: AgentAttempt,
  conversation: Conversation,
  workflowId: string,
): Promise<number> {
  const { side } = conversation.state;
  if (currentMove(attempt.state)?.status !== 'offered') attempt.requireBudget();
  const isStarted = engineKindOf(attempt, side) === 'started';
  const delay = isStarted ? await attempt.services.agents.attend(attempt, side, workflowId) : undefined;
  const standing = currentMove(attempt.state);
  if (standing?.status === 'answered') return 0;
  if (standing?.status !== 'offered' && !(await offer(attempt, conversation, workflowId))) return 0;

  const { move, progress, ledger } = attempt.state;
  const isOn = move?.workflowId === workflowId && move.escalations === ledger.counts.escalations;
  if (!isOn || delay || progress?.stalled) {
    // The wait begins anew: after a pause, in another workflow, or because the agent is not to blame for it.
    await attempt.change(({ state }) => {
      state.move &&= { ...state.move, ...waitFrom(attempt, workflowId) };
      state.progress = progressOf(conversation.role, delay?.reason ?? 'waiting for its agent', delay !== undefined);
    });
  }
  // Its signal may have gone to the workflow before this one.
  if (attempt.state.move?.status !== 'offered') return 0;
  const leftMs = attempt.state.move.since + ABSENT_MINUTES * 60_000 - Date.now();
  if (leftMs > 0) return Math.min(leftMs, delay?.ms ?? leftMs, isStarted ? ATTEND_EVERY_MS : leftMs);
  const agent = ledger.terms.engines[side];
  throw new Blocked({ kind: 'agent_absent', role: roleOf(ledger, side), agent, minutes: ABSENT_MINUTES });
}

/** False if a new agent has joined meanwhile, for which this move would not be enough. */
async function offer(attempt: AgentAttempt, conversation: Conversation, workflowId: string): Promise<boolean> {
  const { state } = conversation;
  const { side } = state;
  const { isNew } = agentOf(attempt.state, side);
  const hasReplies = conversation.lastExchange.length > 0;
  const isStranger = isNew || state.engine !== OUTSIDE.identity;
  if (hasReplies && (isStranger || lengthOf(conversation) > SEGMENT_CHARACTERS)) {
    Object.assign(state, { renewal: { summary: null }, renewals: 0 });
    // A verdict covers only what this agent has seen itself.
    if (isStranger) state.coverage = newCoverage();
  }
  const isWhole = !hasReplies || state.renewal !== null;
  await beforeReply(attempt, conversation);
  await beginWatch(attempt, conversation);

  const fromSeq = isWhole ? state.firstSeq : conversation.nextSeq - conversation.lastExchange.length + 1;
  const promptHash = isWhole ? await storePrompt(attempt, conversation) : null;
  let isOffered = false;
  await conversation.save(attempt, (draft) => {
    const joined = agentOf(draft.state, side);
    const { turn, terms } = attempt.ledger;
    isOffered = isWhole || !joined.isNew;
    if (!isOffered) return;
    const step = joined.step + 1;
    changeAgent(draft.state, side, { step });
    const told = { fromSeq, toSeq: conversation.nextSeq, promptHash };
    const engine = terms.engines[side];
    draft.state.move = { status: 'offered', side, turn, step, engine, ...told, ...waitFrom(attempt, workflowId) };
    draft.state.progress = progressOf(conversation.role, 'waiting for its agent');
  });
  return isOffered;
}

function waitFrom({ ledger }: AgentAttempt, workflowId: string): Pick<Move, 'workflowId' | 'since' | 'escalations'> {
  return { workflowId, since: Date.now(), escalations: ledger.counts.escalations };
}

/** Hubo has no model to give a delegate of this role. */
function storePrompt({ ledger, services }: AgentAttempt, { state }: Conversation): Promise<string> {
  const { system, tools } = promptOf(ledger.mode, state.side, false);
  return writePrompt(services.store.db, { system, tools: tools.filter(({ name }) => name !== 'delegate') });
}

function lengthOf({ messages }: Conversation): number {
  return messages.reduce((sum, one) => sum + (one.role === 'result' ? one.result.text : one.text).length, 0);
}
