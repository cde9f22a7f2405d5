// Tells the operator's webhooks that a session waits or has ended. It runs apart, so a dead receiver holds nothing up.
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { proxyActivities, startChild } from '@temporalio/workflow';
import type { Activities } from '../activities/activities.ts';
import type { Outline } from '../protocol/ledger/outline.ts';
import { WORKFLOW_TASK_TIMEOUT_MS, workflowIdOf } from '../protocol/workflow.ts';

const { notify } = proxyActivities<Activities>({
  startToCloseTimeout: '30 seconds',
  scheduleToCloseTimeout: '3 days',
  retry: { initialInterval: '1 second', backoffCoefficient: 3, maximumInterval: '1 hour' },
});

export async function huboNotify(sessionId: string, escalationId: string | null, webhookCount: number): Promise<void> {
  await Promise.allSettled(Array.from({ length: webhookCount }, (_, index) => notify(sessionId, escalationId, index)));
}

/** Once for each escalation and for the end, however often it is called: Temporal refuses a second workflow of that id. */
export async function announce(sessionId: string, { escalation, webhookCount }: Outline): Promise<void> {
  if (!webhookCount) return;
  await startChild(huboNotify, {
    args: [sessionId, escalation?.id ?? null, webhookCount],
    workflowId: `${workflowIdOf(sessionId)}-notify-${escalation?.id ?? 'end'}`,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    parentClosePolicy: 'ABANDON',
    cancellationType: 'ABANDON',
    staticSummary: 'Notify',
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
  }).catch((error) => {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  });
}
