// A worker has no API, so on a port of its own it answers an orchestrator's probes and Prometheus. It shows only counts.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { Context } from '../service/context.ts';
import { liveWorkers } from '../store/cluster/workers.ts';

export interface Health {
  /** Absent until the worker takes work. */
  sandboxWorks?: () => Promise<boolean>;
}

/** Returns a function that stops the server. */
export async function serveProbes(
  context: Context,
  workerId: string,
  port: number,
  health: Health,
): Promise<() => void> {
  async function answer(path: string | undefined, response: ServerResponse): Promise<unknown> {
    if (path === '/livez') return response.end('alive\n');
    if (path === '/healthz') {
      const isReady = (await liveWorkers(context.store.db)).includes(workerId);
      if (isReady && (await health.sandboxWorks?.()) === false) {
        return response.writeHead(503).end('The sandbox does not start. `hubo doctor` gives the remedy.\n');
      }
      return response.writeHead(isReady ? 200 : 503).end(isReady ? 'ready\n' : 'not ready\n');
    }
    if (path !== '/metrics') return response.writeHead(404).end('There are /livez, /healthz and /metrics.\n');
    const { METRICS_TYPE, metricsOf } = await import('../service/metrics.ts');
    const metrics = await metricsOf(context);
    return response.writeHead(200, { 'content-type': METRICS_TYPE }).end(metrics);
  }

  const server = createServer(({ url }, response) => {
    answer(url?.split('?')[0], response).catch(() => response.writeHead(503).end('not ready\n'));
  });
  await once(server.listen(port, context.environment.host), 'listening').catch((error) => {
    throw new Error(`The worker cannot listen on port ${port} (${error.code}). Set HUBO_WORKER_PORT to another.`);
  });
  return () => server.close().closeAllConnections();
}
