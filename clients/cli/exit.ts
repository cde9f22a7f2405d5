// How a command ends: its exit code, which scripts rely on, and its error message.

import { CommanderError } from 'commander';
import type { Session } from '../../protocol/api/session.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import type { Severity } from '../../protocol/ledger/reports.ts';
import { asPlainText } from '../../protocol/text/formats/transcript.ts';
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

/** The most severe comes first. They are repeated here because importing their schema would load zod. */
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
  if (MODES[mode].delivers) return result?.delivered ? EXIT.agreed : EXIT.notDelivered;
  const failing = SEVERITIES.slice(0, SEVERITIES.indexOf(failOn) + 1);
  const found = findings.some((finding) => finding.status === 'open' && failing.includes(finding.severity));
  return found ? EXIT.findings : EXIT.agreed;
}

const WRONG_CALL_STATUSES = [400, 403, 404, 409, 413, 422];

/** Prints the error, and ends the process with the exit code that fits it. */
export function reportFailure(error: Error): void {
  process.exitCode = exitCodeOfError(error);
  if (error instanceof CommanderError) return;
  // A service that failed to start may have left handles that would keep the process alive.
  process.stderr.write(`hubo: ${asPlainText(error.message)}\n`, () => process.exit());
}

export function handleOutputErrors(): void {
  // A reader that closes standard output early, as `head` does, does not change the exit code.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || reportFailure(error));
  // Progress goes to standard error. Once that is closed, there is no point in following a session.
  process.stderr.on('error', () => process.exit(EXIT.brokenPipe));
}

function exitCodeOfError(error: Error): number {
  if (error instanceof CommanderError) return error.exitCode && EXIT.wrongCall;
  if (error instanceof CommandError) return error.exitCode;
  return WRONG_CALL_STATUSES.includes((error as Partial<ApiError>).problem?.status ?? 0) ? EXIT.wrongCall : EXIT.failed;
}
