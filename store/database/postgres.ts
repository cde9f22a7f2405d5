import { type Dialect, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { DatabaseUnavailable } from './errors.ts';

const POOL_SIZE = 10;
/** Lost connections, a lack of room or connections, a shutdown, a deadlock, and a primary that became a standby. */
const PASSING_SQLSTATE = /^(08|53|57P0[1235]|40001|40P01|25006|25P03)/;

export function postgresDialect(url: string): Dialect {
  const pool = new pg.Pool({ ...connectionOptions(url), max: POOL_SIZE, idleTimeoutMillis: 60_000 });
  // An error event that no one hears ends the process. The next query on that connection fails, which is enough.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool: { connect: () => borrow(pool), end: () => pool.end() } });
}

export function connectionOptions(connectionString: string): pg.ClientConfig {
  return {
    connectionString,
    application_name: 'hubo',
    connectionTimeoutMillis: 5000,
    query_timeout: 60_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // A process that freezes in a transaction must not keep its session locked against the worker that takes over.
    idle_in_transaction_session_timeout: 15_000,
  };
}

async function borrow(pool: pg.Pool): Promise<PostgresPoolClient> {
  const client = await pool.connect().catch((error) => Promise.reject(classified(error)));
  let unavailable: DatabaseUnavailable | undefined;
  const query = async (text: string, values: unknown[]): Promise<pg.QueryResult> => {
    // Not even a rollback is sent after that: closing the connection does the same, and cannot hang.
    if (unavailable) throw unavailable;
    return client.query(text, values).catch((cause) => {
      const error = classified(cause);
      if (error instanceof DatabaseUnavailable) unavailable = error;
      throw error;
    });
  };
  return { query: query as unknown as PostgresPoolClient['query'], release: () => client.release(unavailable) };
}

/** Any error that is not the server's own answer means that the connection has failed. */
function classified(error: NodeJS.ErrnoException): Error {
  const isLasting = error instanceof pg.DatabaseError && !PASSING_SQLSTATE.test(error.code ?? '');
  return isLasting ? error : new DatabaseUnavailable(error.message || `${error.code}`);
}
