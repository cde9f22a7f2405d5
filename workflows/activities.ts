import { ActivityCancellationType, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/activities.ts';

// Temporal's own hint comes only after 4,000 events, by when a replay is slow.
const MAX_EVENTS_IN_A_RUN = 1000;

/** The activities, under a name for the Web UI. They are retried for ever: one that cannot go on pauses the session. */
export function named(summary: string): Activities {
  return proxyActivities<Activities>({
    summary,
    startToCloseTimeout: '7 days',
    heartbeatTimeout: '10 seconds',
    retry: { initialInterval: '500 ms', maximumInterval: '30 seconds' },
    cancellationType: ActivityCancellationType.TRY_CANCEL,
  });
}

export function historyIsLong(): boolean {
  return workflowInfo().historyLength >= MAX_EVENTS_IN_A_RUN;
}
