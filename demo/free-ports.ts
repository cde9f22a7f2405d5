import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Below the range that systems hand out by themselves, where any socket could take a port before it is bound. */
const RANGE = [20_000, 32_768] as const;

/** Variables that give a service three ports which nothing listens on. */
export async function freePortVariables(): Promise<Record<string, string>> {
  const ports = new Set<number>();
  while (ports.size < 3) {
    const port = randomInt(...RANGE);
    if (await isFree(port)) ports.add(port);
  }
  const [api, temporal, temporalUi] = ports;
  return { HUBO_PORT: `${api}`, HUBO_TEMPORAL_PORT: `${temporal}`, HUBO_TEMPORAL_UI_PORT: `${temporalUi}` };
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false;
    throw error;
  }
  await once(server.close(), 'close');
  return true;
}
