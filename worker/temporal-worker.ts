import { fileURLToPath } from 'node:url';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import type { Activities } from '../activities/activities.ts';
import type { Context } from '../service/context.ts';
import { workerProxy } from '../service/temporal.ts';

/** A waiting session's workflow is replayed when its decision comes, so only those at work need to stay in memory. */
const CACHED_WORKFLOWS = 250;
/** An activity mostly waits for a model, and costs next to nothing meanwhile. */
const ACTIVITIES_AT_ONCE = 2000;

export interface RunningWorker {
  stop(): Promise<void>;
}

/** Call this before anything else uses the SDK's native code. */
export function installRuntime({ log }: Context): void {
  // Activities log their own failures, without secrets, and the SDK's warnings are about retries that Hubo expects.
  const logger = new DefaultLogger('ERROR', ({ message, meta }) =>
    log.error({ ...meta, error: `${meta?.error ?? ''}` }, message),
  );
  const logging = { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } as const;
  Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });
}

/** In a cluster it also serves `ownQueue`, where the activities of its own sessions come. */
export async function runWorker(
  context: Context,
  identity: string,
  activities: Activities,
  ownQueue: string | null,
): Promise<RunningWorker> {
  const { settings } = context.outbox;
  const connection = await NativeConnection.connect({ ...settings.connection, proxy: workerProxy(settings) });
  const common = {
    connection,
    namespace: settings.namespace,
    identity,
    activities,
    maxConcurrentActivityTaskExecutions: ACTIVITIES_AT_ONCE,
    maxHeartbeatThrottleInterval: '2 seconds',
  } as const;
  const shared = await Worker.create({
    ...common,
    // In a cluster few activities use this queue, and each open poll of a machine that has died delays a task.
    ...(ownQueue && { maxConcurrentActivityTaskPolls: 2 }),
    taskQueue: context.outbox.taskQueue,
    workflowBundle: { codePath: fileURLToPath(new URL('../workflows/bundle.js', import.meta.url)) },
    maxCachedWorkflows: CACHED_WORKFLOWS,
    // After a crash, tasks wait this long for the dead process before another may take them.
    stickyQueueScheduleToStartTimeout: '1 second',
  });
  const workers = ownQueue ? [shared, await Worker.create({ ...common, taskQueue: ownQueue })] : [shared];
  const running = Promise.all(workers.map((worker) => worker.run())).then(() => connection.close());
  // A worker that has died must not leave a process that looks alive. After a restart all goes on from the store.
  running.catch((error) => {
    context.log.fatal(`The Temporal worker failed: ${error.message}`);
    process.exit(1);
  });
  return {
    async stop() {
      for (const worker of workers) worker.shutdown();
      await running;
    },
  };
}
