// How workflows call activities: on their own task queue, or in a cluster on that of the worker with the session's files.
import {
  ActivityCancellationType,
  ActivityFailure,
  type ActivityOptions,
  ApplicationFailure,
  proxyLocalActivities,
  scheduleActivity,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/activities.ts';
import { MOVED } from '../protocol/workflow.ts';

// Temporal's own hint comes only after 4,000 events, by when a replay is slow.
const MAX_EVENTS_IN_A_RUN = 1000;

const retry = { initialInterval: '500 ms', maximumInterval: '30 seconds' } as const;
const OPTIONS: ActivityOptions = {
  retry,
  startToCloseTimeout: '7 days',
  heartbeatTimeout: '10 seconds',
  cancellationType: ActivityCancellationType.TRY_CANCEL,
};
const ON_OWNER: Partial<ActivityOptions> = {
  // A worker that is alive has room for every task, and takes it at once.
  scheduleToStartTimeout: '4 seconds',
  // The polls of a machine that has vanished stay open for a minute, and would swallow one retry after another.
  retry: { ...retry, nonRetryableErrorTypes: ['TemporalTimeout:Heartbeat'] },
};

// Local, so that it runs on a worker that is known to be alive: this one.
const { place } = proxyLocalActivities<Activities>({
  summary: 'Find a worker',
  startToCloseTimeout: '1 minute',
  retry,
});

/** Where the session was last known to be. Each workflow run has its own copy of this module. */
export const owner: { taskQueue?: string } = {};

/** The activities, under a name for the Web UI. They are retried for ever: one that cannot go on pauses the session. */
export function named(summary: string): Activities {
  return new Proxy({} as Activities, {
    get:
      (_, name: string) =>
      (...args: [string, ...unknown[]]) =>
        callOwner(name, args, summary),
  });
}

export function historyIsLong(): boolean {
  return workflowInfo().historyLength >= MAX_EVENTS_IN_A_RUN;
}

/** Notes where an answer says that the session is. */
export function follow<T extends { taskQueue?: string }>(answer: T): T {
  owner.taskQueue = answer.taskQueue ?? owner.taskQueue;
  return answer;
}

async function callOwner(name: string, args: [string, ...unknown[]], summary: string): Promise<unknown> {
  for (;;) {
    const { taskQueue } = owner;
    const options = { ...OPTIONS, ...(taskQueue && ON_OWNER), taskQueue, summary } as ActivityOptions;
    try {
      return follow(await scheduleActivity<object>(name, args, options));
    } catch (error) {
      if (!missedOwner(error)) throw error;
      owner.taskQueue = (await place(args[0])).taskQueue;
    }
  }
}

function missedOwner(error: unknown): boolean {
  const cause = error instanceof ActivityFailure ? error.cause : undefined;
  return cause instanceof TimeoutFailure || (cause instanceof ApplicationFailure && cause.type === MOVED);
}
