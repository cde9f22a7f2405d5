import { api } from '../connection.ts';
import { type Draft, newKey } from '../drafts.ts';

export function noteDraftName(sessionId: string): string {
  return `${sessionId}.note`;
}

export function decisionDraftName(sessionId: string, escalationId: string): string {
  return `${sessionId}.${escalationId}`;
}

/**
 * Sends the draft's text. A note whose reply was lost may be stored already, so it goes again under the same key, and
 * what has been added to it since follows as a note of its own.
 */
export async function sendNote(sessionId: string, draft: Draft): Promise<void> {
  const text = draft.get('text')?.trim() ?? '';
  const [sent = '', key] = [draft.get('sent'), draft.get('key')];
  const added = text.slice(sent.length);
  const isRetry = key && text.startsWith(sent) && !/^\S/.test(added);
  if (isRetry) await sendPart(sessionId, draft, sent, key);
  const rest = isRetry ? added.trim() : text;
  if (rest) await sendPart(sessionId, draft, rest, newKey());
}

async function sendPart(sessionId: string, draft: Draft, text: string, key: string): Promise<void> {
  draft.set({ sent: text, key });
  await api().note(sessionId, text, key);
  draft.set({ text: draft.without('text', text) || undefined, sent: undefined, key: undefined });
}
