// The sign-in codes and browser credentials that are good, each under a key from which it cannot be recovered.
import type { Database, Tables } from '../database/tables.ts';

export interface SignIn {
  /** Of the named token that it was made with. Null for the service's own. */
  tokenHash: string | null;
}

export async function addSignIn(db: Database, key: string, lifetimeMs: number, { tokenHash }: SignIn): Promise<void> {
  await db.deleteFrom('sign_ins').where('expires_at', '<=', Date.now()).execute();
  await db
    .insertInto('sign_ins')
    .values({ key, expires_at: Date.now() + lifetimeMs, token_hash: tokenHash })
    .execute();
}

export async function findSignIn(db: Database, key: string): Promise<SignIn | undefined> {
  return ifGood(await db.selectFrom('sign_ins').selectAll().where('key', '=', key).executeTakeFirst());
}

/** Gives it if it was good until now. Of any number of callers at once, only one gets it. */
export async function removeSignIn(db: Database, key: string): Promise<SignIn | undefined> {
  return ifGood(await db.deleteFrom('sign_ins').where('key', '=', key).returningAll().executeTakeFirst());
}

function ifGood(row?: Tables['sign_ins']): SignIn | undefined {
  return row && row.expires_at > Date.now() ? { tokenHash: row.token_hash } : undefined;
}
