// What is recorded of a case.
import type { Finding } from '../../protocol/api/session.ts';

export const ARMS = ['alone', 'checked', 'loop'] as const;
export type Arm = (typeof ARMS)[number];

/** What both roles have used so far. */
export interface Effort {
  /** Replies of a model or a player, each with any number of tool calls. */
  calls: number;
  /** All that the roles were told and that they answered, each byte once. */
  bytes: number;
}

/** The work as it stood at one moment. */
export interface Stage extends Effort {
  usd: number;
  /** In base 64. Empty in a review. */
  diff: string;
  /** The open ones. */
  findings: Finding[];
  /** For a task, once it is scored. */
  hiddenTests?: { passed: boolean; output: string };
}

export interface Result {
  link: string;
  agreed: boolean;
  rounds: number;
  /** A review that was run with `--no-solo` lacks the first. */
  arms: Partial<Record<Arm, Stage>> & { checked: Stage; loop: Stage };
}
