// Within this process, one attempt at a time works on each conversation of a session.
//
// Temporal retries an attempt that it has lost contact with, as after a laptop's sleep or its own restart, although that
// attempt may be alive. Its retry waits here for it to finish, and then finds its work in the journal: so the two
// never write side by side, and a model call that was in flight is not paid for again.
import { setMaxListeners } from 'node:events';
import { Mutex } from 'async-mutex';

export interface Signals {
  /** Aborted when the session is cancelled or moved, or the worker begins to stop. */
  work: AbortSignal;
  /** As `work`, except that a worker which stops first gives it some time. It is for what is paid for. */
  paidWork: AbortSignal;
}

interface ActiveSession {
  locks: Map<string, Mutex>;
  controllers: Record<keyof Signals, AbortController>;
  attempts: Set<Promise<unknown>>;
}

export class SessionLocks {
  private readonly sessions = new Map<string, ActiveSession>();
  private isClosed = false;

  async run<T>(sessionId: string, lockName: string, work: (signals: Signals) => Promise<T>): Promise<T> {
    if (this.isClosed) throw new Error('The worker is stopping.');
    const active: ActiveSession = this.sessions.get(sessionId) ?? {
      locks: new Map(),
      controllers: controllers(),
      attempts: new Set(),
    };
    this.sessions.set(sessionId, active);
    const mutex = active.locks.get(lockName) ?? new Mutex();
    active.locks.set(lockName, mutex);

    const signals = { work: active.controllers.work.signal, paidWork: active.controllers.paidWork.signal };
    const attempt = mutex.runExclusive(() => work(signals));
    active.attempts.add(attempt);
    try {
      return await attempt;
    } finally {
      active.attempts.delete(attempt);
      if (!active.attempts.size) this.sessions.delete(sessionId);
    }
  }

  isAtWork(sessionId: string): boolean {
    return this.sessions.has(sessionId);
  }

  /** Aborts a session's attempts, and resolves when they and their commands are gone. */
  async interrupt(sessionId: string): Promise<void> {
    const active = this.sessions.get(sessionId);
    if (!active) return;
    for (const controller of Object.values(active.controllers)) controller.abort();
    active.controllers = controllers();
    await Promise.allSettled(active.attempts);
  }

  /** Null until it is closed. Then, the sessions that still have an attempt here. */
  get finishing(): string[] | null {
    return this.isClosed ? [...this.sessions.keys()] : null;
  }

  /** Kills commands at once, and gives the model calls in flight `graceMs` to end and be stored. */
  async close(graceMs: number): Promise<void> {
    this.isClosed = true;
    const sessions = [...this.sessions.values()];
    for (const { controllers } of sessions) controllers.work.abort();
    const timer = setTimeout(() => {
      for (const { controllers } of sessions) controllers.paidWork.abort();
    }, graceMs);
    await Promise.allSettled(sessions.flatMap(({ attempts }) => [...attempts]));
    clearTimeout(timer);
  }
}

function controllers(): ActiveSession['controllers'] {
  const [work, paidWork] = [new AbortController(), new AbortController()];
  setMaxListeners(0, work.signal, paidWork.signal);
  return { work, paidWork };
}
