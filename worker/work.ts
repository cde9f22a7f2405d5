// What a worker does once Temporal is there: it runs the activities, and the jobs that go round in the background.
import { randomBytes } from 'node:crypto';
import { createActivities } from '../activities/activities.ts';
import { Placement } from '../activities/cluster/placement.ts';
import type { Services } from '../activities/runtime/attempt.ts';
import { taskQueueOf } from '../protocol/workflow.ts';
import type { Context } from '../service/context.ts';
import { markAlive, markGone, WORKER_BEAT_MS } from '../store/cluster/workers.ts';
import { Eraser } from './erase.ts';
import type { Health } from './probes.ts';
import { RECONCILE_MS, Reconciler } from './reconciler.ts';
import { failInterruptedActivities } from './recovery.ts';
import { repeat } from './repeat.ts';
import { createRetention } from './retention.ts';
import { watchSandbox } from './sandbox-probe.ts';
import { createServices } from './services.ts';
import { installRuntime, runWorker } from './temporal-worker.ts';

const RETENTION_MS = 15_000;

export type Stop = () => void | Promise<void>;

/** Does the set-up that needs no Temporal. The returned function starts the work, and adds its clean-up to `stops`. */
export async function prepareWork(
  context: Context,
  workerId: string,
  health: Health,
): Promise<(stops: Stop[]) => Promise<void>> {
  const eraser = new Eraser(context);
  const services = await createServices(context, workerId, eraser);
  installRuntime(context);
  return async (stops) => {
    await eraser.catchUp();
    await startWork(context, services, workerId, health, stops);
  };
}

async function startWork(
  context: Context,
  services: Services,
  workerId: string,
  health: Health,
  stops: Stop[],
): Promise<void> {
  const { store, outbox } = context;
  const identity = `${workerId}/${randomBytes(3).toString('hex')}`;
  const { locks } = services;
  const placement = new Placement(services, locks);
  const ownQueue = services.workerId && taskQueueOf(store.installationId, workerId);
  stops.push(() => services.sandbox.close());
  stops.push(() => services.agents.close());
  const worker = await runWorker(context, identity, createActivities(services, locks, placement), ownQueue);

  const stopping = new AbortController();
  const reconciler = new Reconciler(context);
  const warn = (error: unknown): void => context.warn(undefined, error);
  // A worker that is cut off from Temporal is of no use to its sessions, and must not hold on to them.
  const heartbeat = async (): Promise<void> => {
    if (!ownQueue || (await outbox.isReachable())) await markAlive(store.db, workerId, locks.finishing);
  };
  const isEarlierProcess = (other: string): boolean => other.startsWith(workerId) && other !== identity;
  health.sandboxWorks = watchSandbox(services.sandbox, stopping.signal, warn);
  const jobs = [
    health.sandboxWorks(),
    failInterruptedActivities(context, services.workerId, isEarlierProcess).catch(warn),
    repeat(WORKER_BEAT_MS, stopping.signal, heartbeat, warn),
    repeat(WORKER_BEAT_MS, stopping.signal, () => placement.dropLeftovers(), warn),
    repeat(RECONCILE_MS, stopping.signal, () => reconciler.reconcile(), warn),
    repeat(RETENTION_MS, stopping.signal, createRetention(services), warn),
  ];
  stops.push(async () => {
    // The heartbeat goes on meanwhile, so that the worker keeps each session until its last reply is stored.
    await Promise.all([worker.stop(), locks.close(context.environment.stopGraceMs)]);
    stopping.abort();
    await Promise.all(jobs);
    await markGone(store.db, workerId).catch(warn);
  });
}
