// After a restart, Temporal would wait out the timeouts of all that the last process had in hand. This tells it at once.
import { ApplicationFailure, defaultFailureConverter, defaultPayloadConverter } from '@temporalio/common';
import { workflowIdOf } from '../protocol/workflow.ts';
import type { Context } from '../service/context.ts';
import { isNotFound } from '../service/outbox.ts';
import { idsRunningOn } from '../store/upkeep.ts';

const ACTIVITY_STARTED = 2;

/** `isFormer` tells the identities that this worker had in earlier lives. */
export async function releaseFormerWork(
  context: Context,
  workerId: string | null,
  isFormer: (identity: string) => boolean,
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
      (one) => one.state === ACTIVITY_STARTED && isFormer(one.lastWorkerIdentity ?? ''),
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
  }
}
