// macOS: stops the process groups of services while Hubo works in their checkout.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pidsOf, type Servers } from '../launch.ts';

// Each group's lifeline is stopped with it. So a shell outside them wakes them when its input ends, as it does if Hubo dies.
const SCRIPT = 'kill -STOP -- "$@"; echo; read -r; kill -CONT -- "$@"';

/** Gives the function that lets them go on. */
export async function pauseGroups(servers: Servers): Promise<() => Promise<void>> {
  const groups = (await pidsOf(servers)).map((pid) => `-${pid}`);
  const shell = spawn('/bin/bash', ['--norc', '-c', SCRIPT, 'hubo', ...groups], {
    env: {},
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const closed = once(shell, 'close');
  await Promise.race([once(shell.stdout, 'data'), closed]);
  return async () => {
    shell.stdin.destroy();
    await closed;
  };
}
