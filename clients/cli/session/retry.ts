import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../../client.ts';
import { Unreachable } from '../service/http.ts';

const OUTAGE_TIMEOUT_MS = 120_000;
const RETRY_MS = 250;

/**
 * Repeats a call that is safe to repeat, through a restart of the service. It never starts the service itself: that
 * would undo a `hubo stop`, or lock the home while the operator is restarting the service.
 */
export async function retryThroughOutage<T>(call: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let deadline: number | undefined;
  for (;;) {
    try {
      const result = await call();
      if (deadline) console.error('The service is back.');
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      if (!isOutage(error) || (deadline && Date.now() > deadline)) throw error;
      if (!deadline) console.error(`${error.message} Trying again for ${OUTAGE_TIMEOUT_MS / 60_000} minutes.`);
      deadline ??= Date.now() + OUTAGE_TIMEOUT_MS;
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

function isOutage(error: unknown): error is Error {
  return error instanceof Unreachable || (error instanceof ApiError && [429, 502, 503].includes(error.problem.status));
}
