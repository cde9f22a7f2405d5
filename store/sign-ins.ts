// The sign-in codes and browser credentials that are good, each under a key from which it cannot be recovered.
import type { Database } from './tables.ts';

export async function addSignIn(db: Database, key: string, lifetimeMs: number): Promise<void> {
  await db.deleteFrom('sign_ins').where('expires_at', '<=', Date.now()).execute();
  await db
    .insertInto('sign_ins')
    .values({ key, expires_at: Date.now() + lifetimeMs })
    .execute();
}

export async function hasSignIn(db: Database, key: string): Promise<boolean> {
  return isGood(await db.selectFrom('sign_ins').select('expires_at').where('key', '=', key).executeTakeFirst());
}

/** Tells whether it was good until now. Of any number of callers at once, only one is told so. */
export async function removeSignIn(db: Database, key: string): Promise<boolean> {
  return isGood(await db.deleteFrom('sign_ins').where('key', '=', key).returning('expires_at').executeTakeFirst());
}

function isGood(row?: { expires_at: number }): boolean {
  return !!row && row.expires_at > Date.now();
}
