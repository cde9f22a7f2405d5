// The ways in which a scripted model can fail, for `after` in replies.ts.
import type { ScriptedReply } from './replies.ts';

export type Fault = ErrorFault | ReplyFault;

export interface ErrorFault {
  status: number;
  type: string;
  message: string;
  code?: string;
  headers?: Record<string, string>;
}

/** Another reply than the script's. Its content arrives whole, so that acting on it too early shows. */
interface ReplyFault {
  reply: ScriptedReply;
  breakage?: Breakage;
}

/** What happens in place of the stop reason. */
export type Breakage = 'drop' | 'error' | 'end' | 'ping';

const error = (status: number, type: string, message: string): ErrorFault => ({ status, type, message });
const broken =
  (breakage: Breakage) =>
  (reply: ScriptedReply): Fault => ({ reply, breakage });

export const faults = {
  error,
  overloaded: error(529, 'overloaded_error', 'Overloaded'),
  serverError: error(500, 'api_error', 'Internal server error'),
  noCredit: error(402, 'billing_error', 'Your credit balance is too low.'),
  badKey: error(401, 'authentication_error', 'Invalid API key'),
  tooLong: error(400, 'invalid_request_error', 'prompt is too long'),
  staleReasoning: error(400, 'invalid_request_error', 'The block is bound to a different conversation'),
  rateLimited: (seconds: number): ErrorFault => ({
    ...error(429, 'rate_limit_error', 'Too many requests'),
    headers: { 'retry-after': String(seconds) },
  }),
  dropped: broken('drop'),
  errorEvent: broken('error'),
  endedEarly: broken('end'),
  pinging: broken('ping'),
  stopped: (stopReason: string, reply: ScriptedReply): Fault => ({ reply: { ...reply, stopReason } }),
};
