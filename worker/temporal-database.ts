// The embedded Temporal's database. Losing it costs only history, since the store says where each session stands.
import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { isDamaged } from '../store/database/damage.ts';

export const TEMPORAL_DATABASE = 'temporal.db';

/** Temporal sets up only a file that is absent, and writes to this table once it has. */
export const FILLED_TABLE = 'cluster_metadata_info';
/** Reading all of a larger file would hold up every start. `hubo doctor` does read it. */
const MAX_READ_BYTES = 64 * 1024 * 1024;

/** Gives the file's new name, if it was damaged. Only the latest such file is kept. */
export function setAsideIfDamaged(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  const isThorough = statSync(file).size <= MAX_READ_BYTES;
  if (!isDamaged(file, { isThorough, filledTable: FILLED_TABLE })) return undefined;
  for (const ending of ['-wal', '-shm', '-journal']) rmSync(file + ending, { force: true });
  renameSync(file, `${file}.damaged`);
  return `${file}.damaged`;
}
