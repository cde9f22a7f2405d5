// The user's attachments, as a conversation's first message gives them.
import type { Attachment } from '../../protocol/api/attachments.ts';
import type { Image } from '../../protocol/conversation.ts';
import { readAttachments } from '../../store/attachments.ts';
import type { AgentAttempt } from '../attempt.ts';
import { tagged } from './tags.ts';

/** What `read` takes before an attachment's name. */
export const ATTACHMENT_PREFIX = 'attachment:';
const MAX_CHARACTERS_OF_DOCUMENTS = 100_000;

export async function picturesOf({ services, id }: AgentAttempt): Promise<Image[] | undefined> {
  const pictures = await readAttachments(services.store.db, id, 'picture');
  return pictures.length ? pictures.flatMap((picture) => (picture.kind === 'picture' ? picture.image : [])) : undefined;
}

export async function attachmentsOf({ services, id }: AgentAttempt, contextTokens: number): Promise<string> {
  // A token is about three bytes, so this is a sixth of a small context.
  const room = Math.min(MAX_CHARACTERS_OF_DOCUMENTS, contextTokens / 2);
  return attachmentsText(await readAttachments(services.store.db, id), room);
}

export function attachmentsText(attachments: Attachment[], room: number): string {
  const documents = attachments.filter((attachment) => attachment.kind === 'document');
  const pictures = attachments.filter((attachment) => attachment.kind === 'picture');
  const share = shareOf(documents, room);
  const names = pictures.map(({ name, size }) => `${name} (${size})`).join('\n');
  return [
    ...(names
      ? [tagged('attachments', names, "the user's pictures in this message, in order; not in your checkout")]
      : []),
    ...documents.map(({ name, text, isPdf }) => {
      const about = `${name}, from the user${isPdf ? ' (its text only)' : ''}; not in your checkout`;
      return tagged('attachment', text.length <= share ? text : startOf(name, text, share), about);
    }),
  ].join('\n\n');
}

/** The most that one document may take. What the short ones leave goes to the long ones. */
function shareOf(documents: { text: string }[], room: number): number {
  const lengths = documents.map(({ text }) => text.length).sort((one, other) => one - other);
  let left = room;
  for (const [at, length] of lengths.entries()) {
    if (length > left / (lengths.length - at)) return left / (lengths.length - at);
    left -= length;
  }
  return room;
}

function startOf(name: string, text: string, characters: number): string {
  const start = text.slice(0, text.lastIndexOf('\n', characters) + 1);
  const next = { path: ATTACHMENT_PREFIX + name, offset: start.split('\n').length };
  return `${start}[It goes on. See the rest with read ${JSON.stringify(next)}.]`;
}
