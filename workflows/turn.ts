// One role's turn, or one delegate's task: model calls until it reports or the session pauses.

import {
  condition,
  continueAsNew,
  defineSignal,
  executeChild,
  setHandler,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import type { Outline } from '../protocol/ledger/outline.ts';
import type { TurnInput } from '../protocol/workflow.ts';
import { WAKE_SIGNAL, WORKFLOW_TASK_TIMEOUT_MS, workflowIdOf } from '../protocol/workflow.ts';
import { follow, historyIsLong, named, owner } from './activities.ts';

export async function huboTurn(input: TurnInput, firstStep = 1, known: typeof owner = {}): Promise<Outline> {
  follow(known);
  let isWoken = false;
  setHandler(defineSignal(WAKE_SIGNAL), () => {
    isWoken = true;
  });
  for (let count = firstStep; ; count += 1) {
    if (historyIsLong()) await continueAsNew<typeof huboTurn>(input, count, owner);
    // The signal carries nothing: the step reads the store, and so sees all that came before it.
    isWoken = false;
    const outcome = await named(`Model call ${count}`).step(input.sessionId, input, workflowInfo().workflowId);
    if ('phase' in outcome) return outcome;
    if (outcome.waitMs) await condition(() => isWoken, outcome.waitMs, { summary: 'Waits for its agent' });
    await Promise.all(outcome.delegates.map((conversation) => runTurn({ ...input, conversation }, 'Delegate')));
  }
}

export function runTurn(input: TurnInput, name: string): Promise<Outline> {
  return executeChild(huboTurn, {
    args: [input, 1, owner],
    // Unique, because a turn that paused runs again, and after a reset its first workflow may still be there.
    workflowId: `${workflowIdOf(input.sessionId)}-turn-${input.turn}-${uuid4().slice(0, 8)}`,
    staticSummary: name,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
  }).then(follow);
}
