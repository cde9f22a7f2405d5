// Tells whether an SQLite file is damaged, and what to do about it.
import { statSync } from 'node:fs';
import Libsql from 'libsql';

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(String((error as { code?: unknown }).code));
}

export function damagedStoreRemedy(file: string): string {
  return `Run \`hubo stop\`, and restore a backup. Or move ${file} and its -wal and -shm files away, to start again with no sessions. Delivered branches stay.`;
}

interface Inspection {
  /** Whether to read every page. */
  isThorough: boolean;
  /** A table that has a row in every database that was set up to its end. */
  filledTable?: string;
}

/** False for a file that is absent, or that cannot be read just now. Another process may have it open. */
export function isDamaged(file: string, { isThorough, filledTable }: Inspection): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.size) return Boolean(stats && filledTable);
  // A prepared statement would keep the file open after `close`, so a constraint does the judging.
  const statements = [
    'pragma busy_timeout = 2000; pragma temp_store = memory; create temp table faults (text check (0))',
    // Versions of SQLite disagree about what a sound full-text index is.
    isThorough &&
      `insert into faults select * from pragma_quick_check where quick_check != 'ok' and quick_check not like '%fts5%'`,
    filledTable && `insert into faults select 'empty' where not exists (select 1 from ${filledTable})`,
  ];
  let database: Libsql.Database | undefined;
  try {
    database = new Libsql(file);
    database.exec(statements.filter(Boolean).join('; '));
    return false;
  } catch (error) {
    return isDamage(error) || /CHECK constraint failed|no such table/.test((error as Error).message);
  } finally {
    database?.close();
  }
}
