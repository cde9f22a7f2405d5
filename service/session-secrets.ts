// Hides a session's own secrets, besides those that the service hides everywhere.
import type { Terms } from '../protocol/ledger/ledger.ts';
import { hideSecrets, secretsOf } from '../protocol/secrets.ts';
import type { Store } from '../store/store.ts';
import { noteMarker } from './markers.ts';
import type { Redact } from './redaction.ts';

export function withSessionSecrets(redact: Redact, terms: () => Terms): Redact {
  return (text, ...options) => redact(hideSecrets(text, secretsOf(terms()), noteMarker), ...options);
}

/** For an error's text. It must be told even if the session is gone, or the database is. */
export async function hideSecretsOf<T>(store: Store, sessionId: string | undefined, data: T): Promise<T> {
  const state = sessionId ? await store.state(sessionId).catch(() => undefined) : undefined;
  return state ? hideSecrets(data, secretsOf(state.ledger.terms)) : data;
}
