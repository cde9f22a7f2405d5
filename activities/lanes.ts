// Within this process, one attempt at a time works on each conversation of a session.
//
// Temporal retries an attempt that it has lost sight of, as after a laptop's sleep or its own restart, although that
// attempt may be alive. Its retry waits here for it to finish, and then finds its work in the journal: so the two
// never write side by side, and a model call that was in flight is not paid for again.
import { setMaxListeners } from 'node:events';
import { Mutex } from 'async-mutex';

interface Busy {
  lanes: Map<string, Mutex>;
  controller: AbortController;
  attempts: Set<Promise<unknown>>;
}

export class Lanes {
  private readonly sessions = new Map<string, Busy>();
  private isClosed = false;

  async run<T>(sessionId: string, lane: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.isClosed) throw new Error('The worker is stopping.');
    const busy: Busy = this.sessions.get(sessionId) ?? {
      lanes: new Map(),
      controller: controller(),
      attempts: new Set(),
    };
    this.sessions.set(sessionId, busy);
    const mutex = busy.lanes.get(lane) ?? new Mutex();
    busy.lanes.set(lane, mutex);

    const { signal } = busy.controller;
    const attempt = mutex.runExclusive(() => work(signal));
    busy.attempts.add(attempt);
    try {
      return await attempt;
    } finally {
      busy.attempts.delete(attempt);
      if (!busy.attempts.size) this.sessions.delete(sessionId);
    }
  }

  /** Aborts a session's attempts, and resolves when they and their commands are gone. */
  async interrupt(sessionId: string): Promise<void> {
    const busy = this.sessions.get(sessionId);
    if (!busy) return;
    busy.controller.abort();
    busy.controller = controller();
    await Promise.allSettled(busy.attempts);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.sessions.keys()].map((sessionId) => this.interrupt(sessionId)));
  }
}

function controller(): AbortController {
  const created = new AbortController();
  setMaxListeners(0, created.signal);
  return created;
}
