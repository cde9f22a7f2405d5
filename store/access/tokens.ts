// Named tokens, kept as hashes.
import type { NamedToken } from '../../protocol/api/tokens.ts';
import type { Database } from '../database/tables.ts';

/** False if the name is taken. */
export async function addToken(db: Database, name: string, hash: string): Promise<boolean> {
  const added = await db
    .insertInto('tokens')
    .values({ hash, name, created_at: new Date().toISOString() })
    .onConflict((conflict) => conflict.doNothing())
    .returning('name')
    .executeTakeFirst();
  return added !== undefined;
}

export async function nameOfToken(db: Database, hash: string): Promise<string | undefined> {
  return (await db.selectFrom('tokens').select('name').where('hash', '=', hash).executeTakeFirst())?.name;
}

export function listTokens(db: Database): Promise<NamedToken[]> {
  return db.selectFrom('tokens').select(['name', 'created_at as createdAt']).orderBy('name').execute();
}

/** False if there is none of that name. */
export async function removeToken(db: Database, name: string): Promise<boolean> {
  return (await db.deleteFrom('tokens').where('name', '=', name).returning('name').executeTakeFirst()) !== undefined;
}
