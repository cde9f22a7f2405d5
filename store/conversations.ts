import { createHash } from 'node:crypto';
import type { Message, ToolSpec } from '../protocol/conversation.ts';
import type { Database } from './database/tables.ts';

export interface ConversationKey {
  session_id: string;
  id: string;
}

/** Stored, so that an upgrade cannot change them under a conversation whose reasoning is bound to them. */
export interface Prompt {
  system: string;
  tools: ToolSpec[];
}

export async function readConversation<State>(db: Database, key: ConversationKey): Promise<State | undefined> {
  const row = await db
    .selectFrom('conversations')
    .select('state')
    .where((where) => where.and(key))
    .executeTakeFirst();
  return row && JSON.parse(row.state);
}

export async function writeConversation(db: Database, key: ConversationKey, value: object): Promise<void> {
  const state = JSON.stringify(value);
  await db
    .insertInto('conversations')
    .values({ ...key, state })
    .onConflict((conflict) => conflict.columns(['session_id', 'id']).doUpdateSet({ state }))
    .execute();
}

export async function readMessages(db: Database, key: ConversationKey, fromSeq: number): Promise<Message[]> {
  const rows = await db
    .selectFrom('messages')
    .select('data')
    .where('session_id', '=', key.session_id)
    .where('conversation_id', '=', key.id)
    .where('seq', '>=', fromSeq)
    .orderBy('seq')
    .execute();
  return rows.map(({ data }) => JSON.parse(data));
}

export async function appendMessages(
  db: Database,
  key: ConversationKey,
  seq: number,
  messages: Message[],
): Promise<void> {
  if (!messages.length) return;
  const ofConversation = { session_id: key.session_id, conversation_id: key.id };
  const rows = messages.map((message, at) => ({ ...ofConversation, seq: seq + at, data: JSON.stringify(message) }));
  await db.insertInto('messages').values(rows).execute();
}

/** Prompts are the same for all sessions of a release, so each is kept once, under its hash. */
export async function writePrompt(db: Database, prompt: Prompt): Promise<string> {
  const data = JSON.stringify(prompt);
  const hash = createHash('sha256').update(data).digest('hex');
  await db
    .insertInto('prompts')
    .values({ hash, data })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return hash;
}

export async function readPrompt(db: Database, hash: string): Promise<Prompt> {
  const { data } = await db.selectFrom('prompts').select('data').where('hash', '=', hash).executeTakeFirstOrThrow();
  return JSON.parse(data);
}
