import type { z } from 'zod';
import type { Image } from '../../protocol/conversation.ts';

/** A tool that works on a checkout's files. An expected failure is a `ToolError`. */
export interface FileTool<Input = unknown> {
  description: string;
  input: z.ZodType<Input>;
  run(input: Input, context: FileContext): Promise<ToolOutput>;
}

export interface FileContext {
  /** The checkout, as a real path. */
  root: string;
  /** The checkout's temporary folder, where long command output is saved. `read` and `grep` may look there too. */
  temp: string;
  /** Applied before text is cut, since half a secret can no longer be recognised. */
  redact(text: string): Promise<string>;
  signal: AbortSignal;
}

export interface ToolOutput {
  text: string;
  image?: Image;
  /** The file that was read or changed, relative to the checkout, with links resolved. */
  path?: string;
  /** The lines of it that were shown whole. */
  shown?: Shown;
}

/** Lines are counted from 1. */
export interface Shown {
  first: number;
  last: number;
  total: number;
  /** Of the bytes that were read. */
  sha256: string;
}
