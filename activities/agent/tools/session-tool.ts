import type { z } from 'zod';
import type { Side } from '../../../protocol/modes.ts';
import type { Attempt } from '../../attempt.ts';
import type { Checkout } from '../../workspace/workspace.ts';
import type { Sighting } from '../coverage.ts';
import type { FileContext, ToolOutput } from './tool.ts';

/** A tool that may need more of the session than a checkout's files. Every `FileTool` is one. */
export interface SessionTool<Input = unknown> {
  description: string;
  input: z.ZodType<Input>;
  run(input: Input, context: SessionContext): Promise<SessionOutput>;
}

interface SessionContext extends FileContext {
  attempt: Attempt;
  side: Side;
  checkout: Checkout;
}

export interface SessionOutput extends ToolOutput {
  sightings?: Sighting[];
  ran?: { command: string; ending: string };
  /** An install command that succeeded, and so joins the set-up. */
  installed?: string;
}
