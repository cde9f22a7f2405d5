// Tells the other processes on a PostgreSQL database which sessions have changed. A lost notification only delays them.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import pg from 'pg';
import type { Changes } from '../store.ts';
import { connectionOptions } from './postgres.ts';
import type { Database } from './tables.ts';

const CHANNEL = 'hubo_sessions';
const RECONNECT_MS = 1000;

export class PostgresChanges implements Changes {
  readonly pollMs = 3000;
  private readonly heard = new EventEmitter().setMaxListeners(0);
  private readonly untold = new Set<string>();
  private readonly closing = new AbortController();
  private telling?: Promise<void>;
  private listening?: Promise<void>;

  constructor(
    private readonly db: Database,
    private readonly url: string,
  ) {}

  /** After the commit, and in batches: commits that hold a NOTIFY take turns across the whole server. */
  tell(id: string): void {
    this.untold.add(id);
    this.telling ??= this.tellAll();
  }

  /** Only a process that is asked to watch, so never a worker, spends a connection on listening. */
  listen(id: string, listener: () => void): () => void {
    this.listening ??= this.keepListening();
    this.heard.on(id, listener);
    return () => this.heard.off(id, listener);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.telling, this.listening]);
  }

  private async tellAll(): Promise<void> {
    while (this.untold.size) {
      const query = sql`select pg_notify(${CHANNEL}, id) from unnest(${[...this.untold]}::text[]) as id`;
      this.untold.clear();
      await query.execute(this.db).catch(() => {});
    }
    this.telling = undefined;
  }

  private async keepListening(): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      await this.listenUntilLost(signal).catch(() => {});
      await sleep(RECONNECT_MS, undefined, { signal }).catch(() => {});
    }
  }

  private async listenUntilLost(signal: AbortSignal): Promise<void> {
    const client = new pg.Client(connectionOptions(this.url));
    client.on('error', () => {}).on('notification', ({ payload = '' }) => this.heard.emit(payload));
    try {
      await client.connect();
      await client.query(`listen ${CHANNEL}`);
      // Anything may have changed while no one was listening.
      for (const id of this.heard.eventNames()) this.heard.emit(id);
      await once(client, 'end', { signal });
    } finally {
      await client.end();
    }
  }
}
