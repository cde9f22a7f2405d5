// The database's versions. A released migration never changes: add the next one.

import { type Migration, Migrator, sql } from 'kysely';
import type { Database } from '../database/tables.ts';
import type { RedactAll } from '../draft.ts';
import { createTables } from './0001-first.ts';
import { storeTypedData } from './0002-typed-data.ts';
import { addVerification } from './0003-verification.ts';
import { addTitlesAndSearch } from './0005-titles-and-search.ts';
import { addDiffWithEarlier } from './0006-earlier-changes.ts';
import { createPlayedCalls } from './0007-played-calls.ts';
import { createAttachments } from './0008-attachments.ts';
import { moveLedgerItems } from './0009-ledger-items.ts';
import { createCodeTables } from './0010-code.ts';

export type Dialect = 'sqlite' | 'postgres';

export async function migrate(db: Database, dialect: Dialect, redact: RedactAll): Promise<void> {
  const migrations: Record<string, Migration> = {
    '0001-first': { up: (empty) => createTables(empty, dialect === 'postgres') },
    '0002-typed-data': { up: storeTypedData },
    '0003-verification': { up: addVerification },
    '0005-titles-and-search': { up: (old) => addTitlesAndSearch(old, dialect === 'postgres', redact) },
    '0006-earlier-changes': { up: (older) => addDiffWithEarlier(older, dialect === 'postgres') },
    '0007-played-calls': { up: createPlayedCalls },
    '0008-attachments': { up: createAttachments },
    '0009-ledger-items': { up: moveLedgerItems },
    '0010-code': { up: createCodeTables },
  };
  const tables = await db.introspection.getTables({ withInternalKyselyTables: true });
  if (tables.some(({ name }) => name === 'kysely_migration')) {
    const { rows } = await sql<{ name: string }>`select name from kysely_migration`.execute(db);
    const unknown = rows.find(({ name }) => !(name in migrations));
    if (unknown) {
      throw new Error(`The database is of a newer Hubo (it has migration ${unknown.name}). Upgrade Hubo to open it.`);
    }
    if (rows.length === Object.keys(migrations).length) return;
  }
  const provider = { getMigrations: async (): Promise<typeof migrations> => migrations };
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  if (error) throw error;
}
