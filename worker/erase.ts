// Deletes sessions, so that no file in the home holds any of their text.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { sql } from 'kysely';
import { workflowIdOf } from '../protocol/workflow.ts';
import type { Context } from '../service/context.ts';
import { messageOf, Outage } from '../service/errors.ts';
import { STORE_DATABASE } from '../store/database/open.ts';
import { VACUUM } from '../store/database/sqlite.ts';
import { type Checkpoint, EMPTY_LOG, TEMPORAL_DATABASE, TemporalDatabase } from './temporal-database.ts';

/** While this file is in the home, a database may hold pieces of a deleted session. */
const UNSCRUBBED = 'unscrubbed';
/** Rewriting a database stops all work, for about a second per 100 MB. A larger one is left for the next start. */
const MAX_BYTES_AT_WORK = 200 * 1024 * 1024;
const TEMPORAL_PATIENCE_MS = 20_000;
const POLL_MS = 50;
const ASK_AGAIN_MS = 1000;

export class Eraser {
  private readonly marker: string;
  private readonly temporal: TemporalDatabase | undefined;
  private readonly pending = new Set<string>();
  private readonly mutex = new Mutex();

  constructor(private readonly context: Context) {
    const { home, temporalAddress } = context.environment;
    this.marker = join(home, UNSCRUBBED);
    this.temporal = temporalAddress ? undefined : new TemporalDatabase(join(home, TEMPORAL_DATABASE));
  }

  /** Sessions that are deleted at about the same time share one rewriting of the databases. */
  async erase(sessionId: string): Promise<void> {
    const { store } = this.context;
    await this.forgetWorkflows(sessionId);
    if (store.isShared) return store.erase(sessionId);
    this.pending.add(sessionId);
    await this.mutex.runExclusive(async () => {
      if (!this.pending.has(sessionId)) return;
      const ids = [...this.pending];
      writeFileSync(this.marker, '');
      for (const id of ids) {
        this.temporal?.deleteLeftovers(workflowIdOf(id));
        // Last, because while the row is there a crash is followed by another try.
        await store.erase(id);
      }
      await this.scrub(MAX_BYTES_AT_WORK);
      for (const id of ids) this.pending.delete(id);
    });
  }

  /** For the start of a worker: does what a crash, a full disk or the size of a database has left undone. */
  async catchUp(): Promise<void> {
    if (existsSync(this.marker) && !this.context.store.isShared) await this.scrub(Infinity);
  }

  /** Temporal deletes in the background, and only the workflows that its list has come to know. */
  private async forgetWorkflows(sessionId: string): Promise<void> {
    const deadline = Date.now() + TEMPORAL_PATIENCE_MS;
    for (let askAt = 0; Date.now() < deadline; await sleep(POLL_MS)) {
      if (Date.now() >= askAt) {
        await this.context.outbox.forget(sessionId);
        askAt = Date.now() + ASK_AGAIN_MS;
      }
      if (!this.temporal?.hasWorkflows(workflowIdOf(sessionId))) return;
    }
    throw new Outage("Temporal has not yet deleted the session's workflows.");
  }

  /**
   * SQLite overwrites a row that is deleted, but not the copies that it left while it moved rows within a page. Only
   * writing the database anew removes those. A failure must not prevent a deletion, which may be meant to free the disk.
   */
  private async scrub(maxBytes: number): Promise<void> {
    const { environment, log } = this.context;
    const fits = (name: string): boolean => statSync(join(environment.home, name)).size <= maxBytes;
    try {
      const isSmall = fits(STORE_DATABASE) && (!this.temporal || fits(TEMPORAL_DATABASE));
      if (!isSmall) return await this.emptyLogs();
      await this.rewrite().finally(() => this.emptyLogs());
      rmSync(this.marker);
    } catch (error) {
      log.warn(`Pieces of deleted sessions may stay in the databases until the next start: ${messageOf(error)}`);
    }
  }

  private async rewrite(): Promise<void> {
    for (const statement of VACUUM) await sql.raw(statement).execute(this.context.store.db);
    this.temporal?.rewrite();
  }

  private async emptyLogs(): Promise<void> {
    const { rows } = await sql.raw<Checkpoint>(EMPTY_LOG).execute(this.context.store.db);
    const results = [...rows, ...(this.temporal?.removeOldCopies() ?? [])];
    if (results.some(({ busy }) => busy)) throw new Error('another program is reading one of them.');
  }
}
