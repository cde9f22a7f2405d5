import { Client, Connection } from '@temporalio/client';
import type { Service } from './service.ts';

/** Does to a service's Temporal what an operator can do in its Web UI. */
export async function withTemporal<T>({ env }: Service, work: (client: Client) => Promise<T>): Promise<T> {
  const connection = await Connection.connect({ address: `127.0.0.1:${env.HUBO_TEMPORAL_PORT}` });
  try {
    return await work(new Client({ connection }));
  } finally {
    await connection.close();
  }
}
