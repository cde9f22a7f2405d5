// Exit codes, which scripts rely on.
import { CommanderError } from 'commander';
import type { Session } from '../../protocol/api/session.ts';
import type { Severity } from '../../protocol/ledger/reports.ts';
import type { ApiError } from '../client.ts';

export const EXIT = {
  agreed: 0,
  findings: 1,
  wrongCall: 2,
  waiting: 3,
  failed: 4,
  notDelivered: 5,
  detached: 130,
  brokenPipe: 141,
};

/** From the gravest down. The schema that lists them would load zod. */
export const SEVERITIES: Severity[] = ['critical', 'high', 'medium', 'low'];

/** A failure whose exit code says more than "failed". */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode = EXIT.wrongCall,
  ) {
    super(message);
  }
}

export function exitCodeOfSession({ status, mode, findings, result }: Session, failOn: Severity = 'low'): number {
  if (status === 'running') return EXIT.detached;
  if (status === 'waiting') return EXIT.waiting;
  if (status !== 'agreed') return EXIT.failed;
  if (mode === 'implement') return result?.delivered ? EXIT.agreed : EXIT.notDelivered;
  const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1);
  const found = findings.some((finding) => finding.status === 'open' && failing.includes(finding.severity));
  return found ? EXIT.findings : EXIT.agreed;
}

const WRONG_CALL_STATUSES = [400, 403, 404, 409, 413, 422];

export function exitCodeOfError(error: Error): number {
  if (error instanceof CommanderError) return error.exitCode && EXIT.wrongCall;
  if (error instanceof CommandError) return error.exitCode;
  return WRONG_CALL_STATUSES.includes((error as Partial<ApiError>).problem?.status ?? 0) ? EXIT.wrongCall : EXIT.failed;
}
