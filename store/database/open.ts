import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, sql } from 'kysely';
import type { RedactAll } from '../draft.ts';
import { type Dialect, migrate } from '../migrations/migrate.ts';
import { type Changes, Store } from '../store.ts';
import { damagedStoreRemedy, isDamage } from './damage.ts';
import { DatabaseUnavailable } from './errors.ts';
import { lockFile, sqliteDialect } from './sqlite.ts';
import type { Database, Tables } from './tables.ts';

/** PostgreSQL is often started at the same moment as Hubo. */
const START_PATIENCE_MS = 15_000;
const START_RETRY_MS = 250;

export const STORE_DATABASE = 'hubo.db';

export interface StoreLocation {
  home: string;
  databaseUrl: string | undefined;
}

export async function openStore(location: StoreLocation, redact: RedactAll): Promise<Store> {
  // SQLite refuses, and does not make wait, the second of two processes that set up or migrate a database at once.
  const lock = location.databaseUrl ? undefined : lockFile(join(location.home, 'opening.lock'), START_PATIENCE_MS);
  try {
    return await openAndMigrate(location, redact);
  } catch (error) {
    if (!isDamage(error)) throw error;
    const file = join(location.home, STORE_DATABASE);
    throw new Error(`${file} is damaged (${(error as Error).message}). ${damagedStoreRemedy(file)}`);
  } finally {
    lock?.release();
  }
}

async function openAndMigrate({ home, databaseUrl }: StoreLocation, redact: RedactAll): Promise<Store> {
  const { db, dialect, changes } = databaseUrl ? await onPostgres(databaseUrl) : onSqlite(home);
  try {
    await migrate(db, dialect, redact);
    const { id } = await db.selectFrom('installation').select('id').executeTakeFirstOrThrow();
    return new Store(db, id, redact, changes, dialect === 'postgres');
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

interface Opened {
  db: Database;
  dialect: Dialect;
  changes: Changes;
}

function onSqlite(home: string): Opened {
  const changed = new EventEmitter().setMaxListeners(0);
  const changes: Changes = {
    pollMs: 500,
    tell: (id) => changed.emit(id),
    listen(id, listener) {
      changed.on(id, listener);
      return () => changed.off(id, listener);
    },
    async close() {},
  };
  return { db: new Kysely<Tables>({ dialect: sqliteDialect(join(home, STORE_DATABASE)) }), dialect: 'sqlite', changes };
}

async function onPostgres(url: string): Promise<Opened> {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new Error('HUBO_DATABASE_URL must look like postgres://user:password@host:5432/database.');
  }
  const { postgresDialect } = await import('./postgres.ts');
  const { PostgresChanges } = await import('./postgres-changes.ts');
  const db = new Kysely<Tables>({ dialect: postgresDialect(url) });
  try {
    const encoding = await awaitEncoding(db);
    if (encoding !== 'UTF8') throw new Error(`Its encoding is ${encoding}, and Hubo needs UTF8.`);
    return { db, dialect: 'postgres', changes: new PostgresChanges(db, url) };
  } catch (error) {
    await db.destroy();
    throw new Error(`The database that HUBO_DATABASE_URL names cannot be used. ${(error as Error).message}`);
  }
}

async function awaitEncoding(db: Database): Promise<string | undefined> {
  for (const deadline = Date.now() + START_PATIENCE_MS; ; await sleep(START_RETRY_MS)) {
    try {
      return (await sql<{ server_encoding: string }>`show server_encoding`.execute(db)).rows[0]?.server_encoding;
    } catch (error) {
      if (!(error instanceof DatabaseUnavailable) || Date.now() > deadline) throw error;
    }
  }
}
