// The code that a session is about and that its diff may not have. Like the diff, it is not redacted.
import { z } from 'zod';

const excerptSchema = z.object({
  line: z.int().describe('The line that the finding named.'),
  before: z.array(z.string()),
  text: z.string(),
  after: z.array(z.string()),
  isUnique: z.boolean().describe('No other line of the file had this text.'),
  isInBaseline: z.boolean().describe('The baseline has all these lines, so they were no part of the change.'),
});
export type Excerpt = z.infer<typeof excerptSchema>;

const reviewedFilesSchema = z.object({
  files: z.array(z.object({ path: z.string(), text: z.string().nullable().describe('Null if it is binary.') })),
  leftOut: z.int().describe('How many more there are, for which there was no room.'),
});
export type ReviewedFiles = z.infer<typeof reviewedFilesSchema>;

export const codeSchema = z.object({
  excerpts: z
    .record(z.string(), excerptSchema)
    .describe("By a finding's id, its lines as they were when it was raised."),
  paths: reviewedFilesSchema.optional().describe('The files of a `paths` review.'),
  text: z.string().optional().describe('The text of a `text` review.'),
});
export type Code = z.infer<typeof codeSchema>;
