import type { Escalation } from './api/session.ts';

/** The variable that a session is blocked for, if an engine lacks its key or the key is no good. */
export function missingKeyOf({ kind, question }: Escalation): string | undefined {
  if (kind !== 'blocked') return undefined;
  // Anchored, because a failed set-up's output may speak of keys of its own.
  return /^The (?:engine .* API key\b.* (?:Set|Correct)|API key in) ([A-Z][A-Z0-9_]*) /.exec(question)?.[1];
}
