// Hubo as two APIs and three workers on PostgreSQL and an outside Temporal, and the faults to inject into them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ScriptedModel } from '../../demo/scripted-model.ts';
import { startCluster } from '../support/cluster.ts';
import type { Random } from './random.ts';
import type { Target } from './target.ts';

/** Long enough for its sessions to be taken over before it wakes. */
const TAKEOVER_FREEZE_MS = 30_000;

export async function clusterOf(model: ScriptedModel): Promise<Target> {
  const cluster = await startCluster({ model, apis: 2, workers: 3 });
  const { apis, workers, postgres, temporal } = cluster;
  let calls = 0;

  const destroy = async (random: Random): Promise<void> => {
    const worker = random.pick(workers);
    await worker.destroy();
    await worker.start();
  };
  const freeze = async (random: Random): Promise<void> => {
    const worker = random.pick(workers);
    worker.freeze();
    await sleep(TAKEOVER_FREEZE_MS);
    worker.thaw();
  };
  const kill = { isKill: true, losesReplies: true };
  return {
    client: () => apis[calls++ % apis.length].service.client,
    log: () => workers.map(({ service }) => service.log().slice(-1300)).join('\n'),
    stop: () => cluster.stop(true),
    disruptions: [
      { ...kill, name: 'kill a worker', weight: 6, inject: (random) => random.pick(workers).restart() },
      { ...kill, name: 'destroy a worker with its disk', weight: 4, inject: destroy },
      { ...kill, losesReplies: false, name: 'kill an API', weight: 3, inject: (random) => random.pick(apis).restart() },
      { ...kill, losesReplies: false, name: 'kill PostgreSQL', weight: 3, inject: () => postgres.restart() },
      { ...kill, losesReplies: false, name: 'kill Temporal', weight: 3, inject: () => temporal.restart() },
      {
        ...kill,
        isKill: false,
        name: 'stop a worker cleanly',
        weight: 2,
        inject: (random) => random.pick(workers).restart('SIGTERM'),
      },
      { ...kill, isKill: false, name: 'freeze a worker until its sessions have moved', weight: 1, inject: freeze },
    ],
  };
}
