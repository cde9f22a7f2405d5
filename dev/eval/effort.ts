// Counts a session's calls and bytes in its stored conversations, which are the same for a model and for a player.
import type { Message } from '../../protocol/conversation.ts';
import { readPrompt } from '../../store/conversations.ts';
import type { Database } from '../../store/database/tables.ts';
import type { Effort } from './results.ts';
import { sum } from './statistics.ts';

export async function effortOf(db: Database, id: string): Promise<Effort & { hasChallengerPlayed: boolean }> {
  const [rows, conversations] = await Promise.all([
    db.selectFrom('messages').select(['conversation_id', 'data']).where('session_id', '=', id).execute(),
    db.selectFrom('conversations').select(['id', 'state']).where('session_id', '=', id).execute(),
  ]);
  const all = rows.map((row) => ({ conversation: row.conversation_id, message: JSON.parse(row.data) as Message }));
  const replies = all.filter(({ message }) => message.role === 'model');
  // A turn's first message is stored before the budget is tested, and may never have been sent.
  const played = new Set(replies.map(({ conversation }) => conversation));
  const prompts = conversations
    .filter((conversation) => played.has(conversation.id))
    .map(async ({ state }) => JSON.stringify(await readPrompt(db, JSON.parse(state).promptHash)));
  const texts = all.filter(({ conversation }) => played.has(conversation)).map(({ message }) => textOf(message));
  return {
    calls: replies.length,
    bytes: sum([...(await Promise.all(prompts)), ...texts].map((text) => Buffer.byteLength(text))),
    hasChallengerPlayed: played.has('challenger'),
  };
}

function textOf(message: Message): string {
  if (message.role === 'result') return message.result.text;
  if (message.role === 'user') return message.text;
  return message.text + JSON.stringify(message.calls.map(({ name, input }) => ({ name, input })));
}
