import { join } from 'node:path';
import { Kysely } from 'kysely';
import type { RedactAll } from './draft.ts';
import { migrate } from './migrations.ts';
import { sqliteDialect } from './sqlite.ts';
import { Store } from './store.ts';
import type { Tables } from './tables.ts';

export interface StoreLocation {
  home: string;
  databaseUrl: string | undefined;
}

export async function openStore({ home }: StoreLocation, redact: RedactAll): Promise<Store> {
  const db = new Kysely<Tables>({ dialect: sqliteDialect(join(home, 'hubo.db')) });
  try {
    await migrate(db, 'sqlite');
    const { id } = await db.selectFrom('installation').select('id').executeTakeFirstOrThrow();
    return new Store(db, id, redact);
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
