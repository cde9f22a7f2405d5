import { setTimeout as sleep } from 'node:timers/promises';
import { type Environment, readEnvironment } from '../../../service/settings/environment.ts';
import { StatusLine } from '../terminal/status-line.ts';
import { healthOf } from './http.ts';
import { isRunning, STOP_TIMEOUT_MS, serviceProcesses } from './processes.ts';

const POLL_MS = 25;
const GRACE_MS = 2000;

export async function stop({ home, url }: Environment): Promise<void> {
  const status = new StatusLine();
  status.show('Stopping. Model calls that are under way may finish first.');
  if (await stopProcesses(home).finally(() => status.hide())) {
    console.error('Stopped Hubo. Unfinished sessions go on at its next start.');
  } else if ((await healthOf(url).catch(() => 'absent')) === 'absent') {
    console.error('Hubo is not running.');
  } else {
    throw new Error(`The service at ${url} does not run from ${home}. Stop it where it was started, or set HUBO_HOME.`);
  }
}

/** Stops whatever serves this home, and tells whether there was anything. */
export async function stopProcesses(home: string): Promise<boolean> {
  const processes = serviceProcesses(home);
  for (const { pid } of processes) process.kill(pid, 'SIGTERM');
  const timeoutMs = readEnvironment().stopGraceMs + STOP_TIMEOUT_MS + GRACE_MS;
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(POLL_MS)) {
    if (!processes.some(isRunning)) return processes.length > 0;
  }
  const pids = processes.filter(isRunning).map(({ pid }) => pid);
  throw new Error(`The service did not stop. Its sessions are safe, so end it with: kill -KILL ${pids.join(' ')}`);
}
