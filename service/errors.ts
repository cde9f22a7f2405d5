// The expected ways for an effect to fail. Any other error is a fault, which is tried five times and then blocks.

import type { Failure, Usage } from '../protocol/api/session.ts';
import type { FailureCause } from '../protocol/repository/failures.ts';
import { failureOf } from '../protocol/text/repository-failures.ts';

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

/** Only a person can clear it. The message names the cause and the remedy. */
export class Blocked extends Error {}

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
