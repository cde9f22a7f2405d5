// After a restart, Temporal would wait for the previous process's activities to time out. Failing them here makes it
// retry them at once.

import { ApplicationFailure, defaultFailureConverter, defaultPayloadConverter } from '@temporalio/common';
import { EXTERNAL } from '../protocol/api/play.ts';
import { workflowIdOf } from '../protocol/workflow.ts';
import type { Context } from '../service/context.ts';
import { isNotFound } from '../service/outbox.ts';
import { currentMove } from '../store/state.ts';
import { idsRunningOn } from '../store/upkeep.ts';

const ACTIVITY_STARTED = 2;

/** `isEarlierProcess` recognises the identities that this worker had before it was restarted. */
export async function failInterruptedActivities(
  context: Context,
  workerId: string | null,
  isEarlierProcess: (identity: string) => boolean,
): Promise<void> {
  const { client, namespace } = context.outbox;
  const service = client.workflowService;
  const error = ApplicationFailure.create({ message: 'The worker was restarted.', nextRetryDelay: 1 });
  const failure = defaultFailureConverter.errorToFailure(error, defaultPayloadConverter);

  const release = async (workflowId: string): Promise<void> => {
    const execution = { workflowId };
    await service.resetStickyTaskQueue({ namespace, execution });
    const { pendingActivities, pendingChildren } = await service.describeWorkflowExecution({ namespace, execution });
    const lost = pendingActivities.filter(
      (one) => one.state === ACTIVITY_STARTED && isEarlierProcess(one.lastWorkerIdentity ?? ''),
    );
    await Promise.all([
      ...lost.map(({ activityId }) =>
        service.respondActivityTaskFailedById({ namespace, workflowId, activityId, failure }),
      ),
      ...pendingChildren.map((child) => release(child.workflowId ?? '')),
    ]);
  };

  for (const id of await idsRunningOn(context.store.db, workerId)) {
    await release(workflowIdOf(id)).catch((cause) => isNotFound(cause) || context.warn(id, cause));
    // An agent that Hubo started has died with the previous process, and the turn's next step starts it again.
    const move = await context.store.state(id).then(currentMove, () => undefined);
    if (move && move.engine !== EXTERNAL) await context.outbox.wake(move.workflowId);
  }
}
