import { DatabaseUnavailable } from '../store/database/errors.ts';
import { Outage } from './errors.ts';

const DISK_IS_FULL = /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/;
const DATABASE_IS_BUSY = /^SQLITE_BUSY/;
const DATABASE_RETRY_MS = 1000;

/** The outage that an error stands for, if it will pass by itself. */
export function outageOf(error: unknown): Outage | undefined {
  if (error instanceof Outage) return error;
  if (error instanceof DatabaseUnavailable) return new Outage(error.message, DATABASE_RETRY_MS);
  const code = String((error as { code?: unknown } | undefined)?.code);
  if (DISK_IS_FULL.test(code)) return new Outage('The disk is full. The session goes on when there is room.');
  if (/^E[MN]FILE$/.test(code)) return new Outage('Too many files are open. The session goes on when fewer are.');
  return DATABASE_IS_BUSY.test(code) ? new Outage('The database is busy.') : undefined;
}
