import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `job` now, and again `pauseMs` after each run ends, until the signal is aborted. */
export async function repeat(
  pauseMs: number,
  signal: AbortSignal,
  job: () => Promise<void>,
  onError: (error: unknown) => void,
): Promise<void> {
  while (!signal.aborted) {
    await job().catch((error) => signal.aborted || onError(error));
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
  }
}
