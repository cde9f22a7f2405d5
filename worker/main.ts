// Wires the activities into a Temporal worker, with the embedded server unless another is named.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, openContext } from '../service/context.ts';
import { makeHome, readOrCreateRandom } from '../service/home.ts';
import type { Environment } from '../service/settings/environment.ts';
import { markGone } from '../store/cluster/workers.ts';
import { lockFile } from '../store/database/sqlite.ts';
import { startEmbeddedTemporal } from './embedded-temporal.ts';
import type { Health } from './probes.ts';
import type { Stop } from './work.ts';

const OUTSIDE_TEMPORAL_RETRY_MS = 500;

export async function startWorker(environment: Environment): Promise<{ stop(): Promise<void> }> {
  if (environment.databaseUrl && !environment.temporalAddress) {
    throw new Error(
      'HUBO_DATABASE_URL is set without TEMPORAL_ADDRESS. Workers that share a database must share a Temporal too: set both.',
    );
  }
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
    await startParts(context, stops);
    return { stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** For each part that it starts, it adds a function to `stops` that stops it. */
async function startParts(context: Context, stops: Stop[]): Promise<void> {
  const { environment, store } = context;
  const workerId = readOrCreateRandom(join(environment.home, 'worker-id'), 6);
  await markGone(store.db, workerId);
  const health: Health = {};
  if (environment.workerPort) {
    stops.push(await (await import('./probes.ts')).serveProbes(context, workerId, environment.workerPort, health));
  }

  // Temporal takes a second to start, and so does loading the rest.
  const temporal = environment.temporalAddress ? waitForTemporal(context) : startEmbeddedTemporal(context);
  stops.push(() =>
    temporal.then(
      (server) => server?.stop(),
      () => {},
    ),
  );
  const loading = import('./work.ts').then(async ({ prepareWork }) => prepareWork(context, workerId, health));
  const [startWork] = await Promise.all([loading, temporal]);
  await startWork(stops);
}

async function waitForTemporal({ outbox, environment, log }: Context): Promise<undefined> {
  const cause = await outbox.whyUnreachable();
  if (cause === undefined) return;
  log.warn(`Waiting for Temporal at ${environment.temporalAddress}, and its namespace ${outbox.namespace}: ${cause}`);
  while (!(await outbox.isReachable())) await sleep(OUTSIDE_TEMPORAL_RETRY_MS);
}
