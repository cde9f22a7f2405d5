// In a cluster, which worker a session belongs to. It moves only when Temporal has found that nobody takes its
// tasks and its owner has also stopped saying that it is alive, since a move gives up a model call in flight.
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { forgetLeftover, leftoversOf, takeOver } from '../../store/cluster/owners.ts';
import { lastBeatOf, WORKER_BEAT_MS } from '../../store/cluster/workers.ts';
import type { SessionState } from '../../store/state.ts';
import type { Services } from '../runtime/attempt.ts';
import type { SessionLocks } from '../runtime/locks.ts';
import { borrowedId } from './session-files.ts';

const LOOK_EVERY_MS = 250;
const LOOKS = (2.5 * WORKER_BEAT_MS) / LOOK_EVERY_MS;

export class Placement {
  private readonly moving = new Mutex();

  constructor(
    private readonly services: Services,
    private readonly locks: SessionLocks,
  ) {}

  /** The session's state. One that has no owner yet becomes this worker's. */
  async adopt(id: string): Promise<SessionState> {
    const state = await this.services.store.state(id);
    return state.owner ? state : this.take(id, state);
  }

  /** The session's state, after it has become this worker's if its owner is gone. */
  async place(id: string): Promise<SessionState> {
    const state = await this.services.store.state(id);
    const owner = state.owner?.worker;
    if (owner && (owner === this.services.workerId || !(await this.isGone(owner, id)))) return state;
    return this.take(id, state);
  }

  /** Drops what this worker has of the sessions that were taken from it. */
  async dropLeftovers(): Promise<void> {
    const { store, workerId } = this.services;
    if (!workerId) return;
    for (const id of await leftoversOf(store.db, workerId)) {
      await this.moving.runExclusive(async () => {
        if ((await leftoversOf(store.db, workerId)).includes(id)) await this.drop(id, workerId);
      });
    }
  }

  private async take(id: string, seen: SessionState): Promise<SessionState> {
    const { store, workerId } = this.services;
    if (!workerId) return seen;
    const isAsSeen = ({ owner }: SessionState): boolean => owner?.epoch === seen.owner?.epoch;
    const claim = (): Promise<SessionState> =>
      store.change(id, async (draft) => {
        if (isAsSeen(draft.state)) await takeOver(draft, workerId);
        return draft.state;
      });
    if (!seen.owner) return claim();
    return this.moving.runExclusive(async () => {
      // The session may have been here before. But if another of its delegates has just brought it, the files are new.
      if (isAsSeen(await store.state(id))) await this.drop(id, workerId);
      return claim();
    });
  }

  /** Ends the session's commands here, and removes its stale files. */
  private async drop(id: string, workerId: string): Promise<void> {
    const { store, workspaces } = this.services;
    await this.locks.interrupt(id);
    await Promise.all([workspaces.remove(id), workspaces.remove(borrowedId(id))]);
    await forgetLeftover(store.db, workerId, id);
  }

  /** It listens for a while, because just after an outage of the database or of Temporal every worker looks silent. */
  private async isGone(worker: string, id: string): Promise<boolean> {
    for (let look = 0; look < LOOKS; look += 1) {
      const beat = await lastBeatOf(this.services.store.db, worker, id);
      if (beat === undefined) return true;
      if (Date.now() - beat < 1.5 * WORKER_BEAT_MS) return false;
      await sleep(LOOK_EVERY_MS);
    }
    return true;
  }
}
