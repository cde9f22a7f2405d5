// The database of sessions. Every change to a session goes through `Store.change`.
import { EventEmitter, once } from 'node:events';
import { sql } from 'kysely';
import type { Attachment } from '../protocol/api/attachments.ts';
import type { SessionSpec } from '../protocol/api/spec.ts';
import { hideSecrets, secretsOf } from '../protocol/secrets.ts';
import { writeAttachments } from './attachments.ts';
import { type Database, TABLES_BY_SESSION } from './database/tables.ts';
import { Draft, type RedactAll } from './draft.ts';
import { eraseListing, type Heading, listingOf, writeListings } from './listings.ts';
import type { SessionState } from './state.ts';
import { stateFromRow } from './state-rows.ts';

export class SessionGone extends Error {
  constructor(id: string) {
    super(`There is no session ${id}.`);
  }
}

export interface NewSession {
  id: string;
  spec: SessionSpec;
  attachments?: Attachment[];
  state: SessionState;
  idempotencyKey: string | null;
  requestHash: string;
}

/** Notifications of which sessions have changed. */
export interface Changes {
  /** How often to poll, in case a notification was lost. */
  pollMs: number;
  tell(id: string): void;
  /** Returns a function that stops the listening. */
  listen(id: string, listener: () => void): () => void;
  close(): Promise<void>;
}

export class Store {
  /** Hears of each change that this process has committed. */
  onCommit?: (draft: Draft) => void;

  constructor(
    readonly db: Database,
    /** Tells this database's workflows from those of another on the same Temporal. */
    readonly installationId: string,
    readonly redact: RedactAll,
    private readonly changes: Changes,
    /** Whether it is on PostgreSQL, where there may be many workers. */
    readonly isShared: boolean,
  ) {}

  async close(): Promise<void> {
    await this.changes.close();
    await this.db.destroy();
  }

  /** False if a session with that idempotency key is there already. */
  async create({ id, spec, attachments = [], state, idempotencyKey, requestHash }: NewSession): Promise<boolean> {
    const listing = await listingOf(spec, (value) => this.redact(hideSecrets(value, secretsOf(state.ledger.terms))));
    const heading = JSON.stringify(listing.heading);
    const committed = await this.db.transaction().execute(async (db) => {
      const row = { id, status: 'running' as const, unsent: 1, version: 0, checkouts_removed: 0, state: '' };
      const created = await db
        .insertInto('sessions')
        .values({ ...row, running_since: state.createdAt, idempotency_key: idempotencyKey, request_hash: requestHash })
        .onConflict((conflict) => conflict.column('idempotency_key').doNothing())
        .returning('seq')
        .executeTakeFirst();
      if (!created) return undefined;
      await writeListings(db, [{ ...listing, seq: created.seq, createdAt: state.createdAt }]);
      await db
        .insertInto('specs')
        .values({ session_id: id, heading, spec: JSON.stringify(spec) })
        .execute();
      await writeAttachments(db, id, attachments);
      const draft = new Draft(db, id, state, this.redact);
      draft.emit({ type: 'status', data: { status: 'running', round: 0 } });
      await draft.write({ isNew: true });
      return draft;
    });
    if (committed) this.onCommit?.(committed);
    return committed !== undefined;
  }

  async byIdempotencyKey(key: string): Promise<{ id: string; requestHash: string } | undefined> {
    const query = this.db.selectFrom('sessions').select(['id', 'request_hash as requestHash']);
    return query.where('idempotency_key', '=', key).executeTakeFirst();
  }

  async state(id: string): Promise<SessionState> {
    const row = await this.db.selectFrom('sessions').select('state').where('id', '=', id).executeTakeFirst();
    const state = row && (await stateFromRow(this.db, id, row.state));
    if (!state) throw new SessionGone(id);
    return state;
  }

  async spec(id: string): Promise<SessionSpec> {
    const row = await this.db.selectFrom('specs').select('spec').where('session_id', '=', id).executeTakeFirst();
    if (!row) throw new SessionGone(id);
    return JSON.parse(row.spec);
  }

  /** Its title, task and repository, redacted. */
  async heading(id: string): Promise<Heading> {
    const row = await this.db.selectFrom('specs').select('heading').where('session_id', '=', id).executeTakeFirst();
    if (!row) throw new SessionGone(id);
    return JSON.parse(row.heading);
  }

  /** Runs `edit` on the latest state while no one else can change it. Inside, query through `draft.db` only. */
  async change<T>(id: string, edit: (draft: Draft) => T | Promise<T>): Promise<T> {
    const [outcome, committed] = await this.db.transaction().execute(async (db) => {
      // Beginning with a write takes SQLite's write lock and PostgreSQL's row lock alike.
      const row = await db
        .updateTable('sessions')
        .set({ version: sql`version + 1` })
        .where('id', '=', id)
        .returning('state')
        .executeTakeFirst();
      const state = row && (await stateFromRow(db, id, row.state));
      if (!state) throw new SessionGone(id);
      const draft = new Draft(db, id, state, this.redact);
      const value = await edit(draft);
      await draft.write();
      return [value, draft] as const;
    });
    this.onCommit?.(committed);
    this.changes.tell(id);
    return outcome;
  }

  async erase(id: string): Promise<void> {
    await this.db.transaction().execute(async (db) => {
      const row = await db.deleteFrom('sessions').where('id', '=', id).returning('seq').executeTakeFirst();
      if (row) await eraseListing(db, row.seq);
      for (const table of TABLES_BY_SESSION) await db.deleteFrom(table).where('session_id', '=', id).execute();
    });
    // SQLite's log still holds the pages as they were.
    if (!this.isShared) await sql`pragma wal_checkpoint(truncate)`.execute(this.db);
    this.changes.tell(id);
  }

  /** Yields at once, and then whenever the session may have changed, until the signal is aborted. */
  async *watch(id: string, signal: AbortSignal): AsyncGenerator<void> {
    const wakeUps = new EventEmitter();
    let isWoken = false;
    const wake = (): void => {
      isWoken = true;
      wakeUps.emit('wake');
    };
    const poll = setInterval(wake, this.changes.pollMs);
    const stopListening = this.changes.listen(id, wake);
    signal.addEventListener('abort', wake);
    try {
      do {
        isWoken = false;
        yield;
        if (!isWoken && !signal.aborted) await once(wakeUps, 'wake');
      } while (!signal.aborted);
    } finally {
      clearInterval(poll);
      stopListening();
      signal.removeEventListener('abort', wake);
    }
  }
}
