// The ways in which a scripted model can fail, for `after` in replies.ts.
import type { Breakage, ErrorFault, Fault, ScriptedReply } from './replies.ts';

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
