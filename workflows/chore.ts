import { named } from './activities.ts';

/** Does what the store says a user has asked of an ended session: a later `apply`, or its deletion. */
export function huboChore(sessionId: string): Promise<{ conflict: string | null }> {
  return named('Apply or delete').chore(sessionId);
}
