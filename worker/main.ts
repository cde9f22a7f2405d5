// Wires the activities into a Temporal worker, with the embedded server unless another is named.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, openContext } from '../service/context.ts';
import { keptRandom, makeHome } from '../service/home.ts';
import type { Environment } from '../settings/environment.ts';
import { lockFile } from '../store/sqlite.ts';
import { markAlive, markGone, WORKER_BEAT_MS } from '../store/workers.ts';
import { startEmbeddedTemporal } from './embedded-temporal.ts';
import { RECONCILE_MS, Reconciler } from './reconciler.ts';
import { repeat } from './repeat.ts';

const RETENTION_MS = 15_000;
const OUTSIDE_TEMPORAL_RETRY_MS = 500;

type Stop = () => void | Promise<void>;

export async function startWorker(environment: Environment): Promise<{ stop(): Promise<void> }> {
  makeHome(environment.home);
  const lock = lockFile(join(environment.home, 'worker.lock'));
  if (!lock) {
    throw new Error(
      `Hubo is already running on ${environment.home}. End it with \`hubo stop\`, or set HUBO_HOME to another folder.`,
    );
  }
  const stops: Stop[] = [lock.release];
  const stop = async (): Promise<void> => {
    for (let next = stops.pop(); next; next = stops.pop()) await next();
  };
  try {
    const context = await openContext(environment);
    stops.push(context.release);
    await bringUp(context, stops);
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Adds to `stops` what undoes each step. */
async function bringUp(context: Context, stops: Stop[]): Promise<void> {
  const { environment, store } = context;
  const workerId = keptRandom(join(environment.home, 'worker-id'), 6);
  const identity = `${workerId}/${randomBytes(3).toString('hex')}`;
  await markGone(store.db, workerId);

  // Temporal takes a second to start, and so does loading these.
  const temporal = environment.temporalAddress ? awaitTemporal(context) : startEmbeddedTemporal(context);
  stops.push(() =>
    temporal.then(
      (server) => server?.stop(),
      () => {},
    ),
  );
  const loading = Promise.all([
    import('../activities/activities.ts'),
    import('../activities/lanes.ts'),
    import('./temporal-worker.ts'),
    import('./recovery.ts'),
    import('./retention.ts'),
    import('./services.ts').then(({ createServices }) => createServices(context)),
  ]).then((parts) => {
    parts[2].installRuntime(context);
    return parts;
  });
  const [[{ createActivities }, { Lanes }, { runWorker }, { releaseFormerWork }, { applyRetention }, services]] =
    await Promise.all([loading, temporal]);
  stops.push(() => services.sandbox.close());

  const lanes = new Lanes();
  const worker = await runWorker(context, identity, createActivities(services, lanes));
  stops.push(async () => {
    await Promise.all([worker.stop(), lanes.close()]);
  });

  const stopping = new AbortController();
  const reconciler = new Reconciler(context);
  const warn = (error: unknown): void => context.warn(undefined, error);
  const jobs = [
    releaseFormerWork(context, (other) => other.startsWith(workerId) && other !== identity).catch(warn),
    repeat(WORKER_BEAT_MS, stopping.signal, () => markAlive(store.db, workerId), warn),
    repeat(RECONCILE_MS, stopping.signal, () => reconciler.reconcile(), warn),
    repeat(RETENTION_MS, stopping.signal, () => applyRetention(context, services.workspaces), warn),
  ];
  stops.push(async () => {
    stopping.abort();
    await Promise.all(jobs);
    await markGone(store.db, workerId).catch(warn);
  });
}

async function awaitTemporal({ dispatcher, environment, log }: Context): Promise<undefined> {
  if (await dispatcher.isReachable()) return;
  log.warn(`Waiting for Temporal at ${environment.temporalAddress}, and its namespace ${dispatcher.namespace}.`);
  while (!(await dispatcher.isReachable())) await sleep(OUTSIDE_TEMPORAL_RETRY_MS);
}
