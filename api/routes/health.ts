import { z } from 'zod';
import type { Context } from '../../service/context.ts';
import { liveWorkers } from '../../store/cluster/workers.ts';
import { HttpProblem } from '../problems.ts';
import { type App, problems, responseSchema } from '../route.ts';

export function healthRoutes(app: App, { store, outbox }: Context): void {
  const schema = {
    summary: 'Whether a session can run',
    security: [],
    response: { 200: z.object({ status: z.literal('ready') }), ...problems },
  };
  app.get('/healthz', { schema }, async () => {
    const workers = await liveWorkers(store.db).catch(() => undefined);
    if (!workers) throw new HttpProblem(503, 'no_database', 'The database does not answer. The log says why.');
    if (!(await outbox.isReachable())) throw new HttpProblem(503, 'no_temporal', 'Temporal does not answer.');
    if (!workers.length) throw new HttpProblem(503, 'no_worker', 'No worker is running yet. `hubo worker` starts one.');
    return { status: 'ready' as const };
  });

  const liveSchema = {
    summary: 'Whether this process is alive, whatever else is down',
    security: [],
    response: { 200: z.object({ status: z.literal('alive') }), ...problems },
  };
  app.get('/livez', { schema: liveSchema }, async () => ({ status: 'alive' as const }));
}

export function metricsRoute(app: App, context: Context): void {
  const response = { 200: responseSchema('The metrics.', 'text/plain', z.string()), ...problems };
  app.get('/metrics', { schema: { summary: 'Metrics for Prometheus', response } }, async (_, reply) => {
    const { METRICS_TYPE, metricsOf } = await import('../../service/metrics.ts');
    return reply.type(METRICS_TYPE).send(await metricsOf(context));
  });
}
