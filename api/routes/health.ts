import { z } from 'zod';
import type { Context } from '../../service/context.ts';
import { liveWorkers } from '../../store/workers.ts';
import { HttpProblem } from '../problems.ts';
import { type App, problems } from '../route.ts';

export function healthRoutes(app: App, { store, dispatcher }: Context): void {
  const schema = {
    summary: 'Whether a session can run',
    security: [],
    response: { 200: z.object({ status: z.literal('ready') }), ...problems },
  };
  app.get('/healthz', { schema }, async () => {
    const workers = await liveWorkers(store.db).catch(() => undefined);
    if (!workers) throw new HttpProblem(503, 'no_database', 'The database does not answer. The log says why.');
    if (!(await dispatcher.isReachable())) throw new HttpProblem(503, 'no_temporal', 'Temporal does not answer.');
    if (!workers.length) throw new HttpProblem(503, 'no_worker', 'No worker is running yet. `hubo worker` starts one.');
    return { status: 'ready' as const };
  });
}
