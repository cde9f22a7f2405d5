// A host's agent may have tools of its own, which reach the user's files. So the user hears if those change in its turn.
import type { ToolCall } from '../../protocol/conversation.ts';
import type { Draft } from '../../store/draft.ts';
import { lookAtWorkingTree } from '../../workspace/git/activity.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Conversation } from '../conversation/conversation.ts';
import { engineKindOf } from '../conversation/engine-choice.ts';

/** Takes the first look of a turn, before the agent has its move. It is stored with the conversation's next save. */
export async function beginWatch(attempt: AgentAttempt, { state }: Conversation): Promise<void> {
  if (state.watch?.turn === state.turn || engineKindOf(attempt, state.side) !== 'external') return;
  const look = await lookAtWorkingTree(attempt.baseline);
  state.watch = look && { turn: state.turn, ...look.mark };
}

/** Looks again if these calls hold a report. The returned function enters what it found in the exchange. */
export async function watchWorkingTree(
  attempt: AgentAttempt,
  { state, role }: Conversation,
  calls: ToolCall[],
): Promise<(draft: Draft) => void> {
  const { watch } = state;
  const isDue = watch?.turn === state.turn && calls.some(({ name }) => name === 'submit_report');
  const look = isDue ? await lookAtWorkingTree(attempt.baseline, watch) : undefined;
  if (look) state.watch = { turn: state.turn, ...look.mark };
  return (draft) => {
    if (!look?.changed) return;
    const notice = { kind: 'working_tree_changed', paths: look.changed } as const;
    draft.emit({ type: 'report', data: { kind: 'notice', round: attempt.ledger.round, role, notice } });
  };
}
