// Pictures and documents that a user gives to both roles.
import { z } from 'zod';
import type { Image } from '../conversation.ts';

export const MAX_ATTACHED_BYTES = 20 * 1024 * 1024;
const MAX_ATTACHMENTS = 100;

export const attachmentsSchema = z
  .array(
    z.strictObject({
      name: z.string().max(255).regex(/\S/, 'must not be blank'),
      base64: z.string().refine((value) => !/[^\w+/=\s-]/.test(value), 'must be base64, with no "data:" prefix'),
    }),
  )
  .max(MAX_ATTACHMENTS)
  .describe('Pictures (PNG, JPEG, GIF, WebP), text files and PDFs for both roles, up to 20 MB in all.');
export type SentAttachment = z.infer<typeof attachmentsSchema>[number];

/** As it is stored and given to a role: a picture is scaled, and a document is redacted text. */
export type Attachment = { name: string } & (
  | { kind: 'picture'; image: Image; size: string }
  | { kind: 'document'; text: string; isPdf: boolean }
);
