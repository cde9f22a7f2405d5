// Hubo on one machine, as an API process and a worker with its embedded Temporal, and the faults to inject into them.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ScriptedModel } from '../../demo/scripted-model.ts';
import { Service, temporalPidOf, until } from '../support/service.ts';
import type { Random } from './random.ts';
import type { Target } from './target.ts';

/** Long enough for Temporal to give up on every activity and hand out its retry. */
const LONG_FREEZE_MS = 12_000;

export async function oneMachine(model: ScriptedModel): Promise<Target> {
  const service = await Service.create({ model });
  await service.start(['worker', 'api']);
  const workerPid = (): number => service.processes.get('worker')?.pid ?? 0;
  const temporalPid = (): Promise<number> => until('Temporal to run', () => temporalPidOf(workerPid()));

  const restart = (signal: NodeJS.Signals, commands: string[]) => async (): Promise<void> => {
    await service.kill(signal, commands);
    await service.start(commands);
  };
  const freeze =
    (pidOf: () => number | Promise<number>, ms?: number) =>
    async (random: Random): Promise<void> => {
      const pid = await pidOf();
      process.kill(pid, 'SIGSTOP');
      await sleep(ms ?? random.between(200, 2500));
      process.kill(pid, 'SIGCONT');
    };
  const killTemporal = async (): Promise<void> => {
    process.kill(await temporalPid(), 'SIGKILL');
    await service.start([]);
  };
  const kill = { isKill: true, losesReplies: true };
  const other = { isKill: false, losesReplies: false };
  return {
    client: () => service.client,
    log: () => service.log(),
    stop: () => service.stop(true),
    disruptions: [
      { ...kill, name: 'kill the worker', weight: 40, inject: restart('SIGKILL', ['worker']) },
      { ...kill, name: 'kill everything', weight: 20, inject: restart('SIGKILL', ['worker', 'api']) },
      { ...kill, losesReplies: false, name: 'kill the API', weight: 15, inject: restart('SIGKILL', ['api']) },
      { ...kill, losesReplies: false, name: 'kill Temporal', weight: 15, inject: killTemporal },
      {
        ...other,
        name: 'stop the worker cleanly',
        losesReplies: true,
        weight: 3,
        inject: restart('SIGTERM', ['worker']),
      },
      { ...other, name: 'freeze the worker', weight: 3, inject: freeze(workerPid) },
      { ...other, name: 'freeze Temporal', weight: 3, inject: freeze(temporalPid) },
      { ...other, name: 'freeze the worker past its timeouts', weight: 1, inject: freeze(workerPid, LONG_FREEZE_MS) },
    ],
  };
}
