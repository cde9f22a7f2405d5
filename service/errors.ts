// The expected ways for an effect to fail. Any other error is a fault, which is tried five times and then blocks.

import type { Failure, Usage } from '../protocol/api/session.ts';
import type { Block } from '../protocol/ledger/waiting/blocks.ts';
import type { BudgetReached } from '../protocol/ledger/waiting/escalations.ts';
import type { FailureCause } from '../protocol/repository/failures.ts';
import { blockText } from '../protocol/text/blocks.ts';
import { failureOf } from '../protocol/text/repository/failures.ts';

/** It will pass by itself, so it is waited out for as long as it lasts. The message is shown as the session's progress. */
export class Outage extends Error {
  /** What a reply that broke off had cost by then. */
  usage?: Omit<Usage, 'requests'>;

  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

/** Only a person can clear it, so the session waits for a decision. */
export class Blocked extends Error {
  constructor(readonly block: Block) {
    super(blockText(block));
  }
}

/** A limit of the budget is reached, so the session waits for a higher one. */
export class BudgetSpent extends Error {
  constructor(readonly reached: BudgetReached) {
    super('The budget is spent.');
  }
}

/** The session belongs to another worker, so this attempt may write nothing. */
export class Moved extends Error {
  constructor() {
    super('The session is on another worker.');
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The session cannot begin, and fails for this reason. */
export class CannotBegin extends Error {
  readonly code: Failure['code'];

  constructor(readonly reason: FailureCause) {
    const { code, message } = failureOf(reason);
    super(message);
    this.code = code;
  }
}

/** Goes back to the model as an error result. The message names the remedy. */
export class ToolError extends Error {}
