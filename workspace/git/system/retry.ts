import { setTimeout as sleep } from 'node:timers/promises';
import { CannotBegin } from '../../../service/errors.ts';

const DELAYS_MS = [0, 20, 50, 100, 200, 400, 800];

/** The user's own git may be pruning, packing or amending at the same time, which makes any one command fail. */
export async function retryBesideUser<T>(work: () => Promise<T>, mayPass: (error: unknown) => boolean): Promise<T> {
  for (const delayMs of DELAYS_MS) {
    try {
      return await work();
    } catch (error) {
      if (!mayPass(error)) throw error;
      await sleep(delayMs);
    }
  }
  return work();
}

export function isUnreadable(error: unknown): boolean {
  return error instanceof CannotBegin && ['repository_unreadable', 'cannot_check_out'].includes(error.reason.kind);
}
