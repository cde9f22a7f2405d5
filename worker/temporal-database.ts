// The embedded Temporal's database. Losing it costs only history, since the store says where each session stands.
import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import Libsql from 'libsql';
import { isDamaged } from '../store/database/damage.ts';
import { VACUUM } from '../store/database/sqlite.ts';

export const TEMPORAL_DATABASE = 'temporal.db';

/** Temporal sets up only a file that is absent, and writes to this table once it has. */
export const FILLED_TABLE = 'cluster_metadata_info';
/** Reading all of a larger file would hold up every start. `hubo doctor` does read it. */
const MAX_READ_BYTES = 64 * 1024 * 1024;
export const BUSY_TIMEOUT_MS = 10_000;

export const EMPTY_LOG = 'pragma wal_checkpoint(truncate)';
/** A reader that keeps the log from being emptied causes no error, only this flag. */
export interface Checkpoint {
  busy: number;
}

/** Gives the file's new name, if it was damaged. Only the latest such file is kept. */
export function setAsideIfDamaged(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  const isThorough = statSync(file).size <= MAX_READ_BYTES;
  if (!isDamaged(file, { isThorough, filledTable: FILLED_TABLE })) return undefined;
  for (const ending of ['-wal', '-shm', '-journal']) rmSync(file + ending, { force: true });
  renameSync(file, `${file}.damaged`);
  return `${file}.damaged`;
}

/** For what Temporal's API does not do when a session is deleted. The server has the file open meanwhile. */
export class TemporalDatabase {
  private opened: Libsql.Database | undefined;

  constructor(private readonly file: string) {}

  /** It stays open, since `close` would have no effect before its statements are collected. */
  private get database(): Libsql.Database {
    if (this.opened) return this.opened;
    this.opened = new Libsql(this.file);
    this.opened.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma secure_delete = on`);
    return this.opened;
  }

  hasWorkflows(idPrefix: string): boolean {
    return this.database.prepare('select 1 from executions where instr(workflow_id, ?) = 1').all([idPrefix]).length > 0;
  }

  /**
   * Temporal writes a history before it finds that the workflow has been started already, and keeps that one for
   * months. Such a history names its workflow only inside its record.
   */
  deleteLeftovers(idPrefix: string): void {
    const named = 'instr(data, cast(? as blob))';
    for (const statement of [
      `delete from history_node where (shard_id, tree_id) in (select shard_id, tree_id from history_tree where ${named})`,
      `delete from history_tree where ${named}`,
      'delete from executions_visibility where instr(workflow_id, ?) = 1',
    ]) {
      this.database.prepare(statement).run([idPrefix]);
    }
  }

  /** Writes the database anew, and with it the search indexes, which keep the words of deleted rows. */
  rewrite(): void {
    const { database } = this;
    const tables = database.prepare("select name, sql from sqlite_schema where type = 'table'").all() as Table[];
    for (const { name, sql } of tables) {
      // Temporal puts JSON paths in double quotes. This build of SQLite reads such a schema, but cannot copy it.
      const standard = sql.replace(/"(\$\.\w+)"/g, "'$1'");
      if (standard === sql) continue;
      database.exec('pragma writable_schema = on');
      database.prepare('update sqlite_schema set sql = ? where name = ?').run([standard, name]);
      database.exec('pragma writable_schema = reset');
    }
    database.exec(VACUUM.join('; '));
    for (const { name } of tables.filter(({ sql }) => /using fts5/i.test(sql))) {
      database.exec(`insert into ${name} (${name}) values ('rebuild')`);
    }
  }

  /** The log holds pages as they were, and so does a database that was set aside. */
  removeOldCopies(): Checkpoint[] {
    rmSync(`${this.file}.damaged`, { force: true });
    return this.database.prepare(EMPTY_LOG).all() as Checkpoint[];
  }
}

interface Table {
  name: string;
  sql: string;
}
