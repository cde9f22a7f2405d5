// Prometheus metrics. The counters are this process's own; the gauges are the whole installation's.
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { liveWorkers } from '../store/cluster/workers.ts';
import { countWithStatus } from '../store/upkeep.ts';
import type { Context } from './context.ts';

// This starts sampling the event loop, so callers import this file only when metrics are first asked for.
const processMetrics = new Registry();
collectDefaultMetrics({ register: processMetrics });

export const METRICS_TYPE = processMetrics.contentType;

export async function metricsOf(context: Context): Promise<string> {
  const registry = Registry.merge([processMetrics, context.observer.registry]);
  const registers = [registry];
  for (const [name, help, value] of await gaugesOf(context))
    new Gauge({ name: `hubo_${name}`, help, registers }).set(value);
  return registry.metrics();
}

type Reading = [name: string, help: string, value: number];

async function gaugesOf(context: Context): Promise<Reading[]> {
  const [stored, hasTemporal] = await Promise.all([
    storedGauges(context).catch(() => []),
    context.outbox.isReachable(),
  ]);
  return [
    ['database_up', 'Whether this process reaches the database', Number(stored.length > 0)],
    ['temporal_up', 'Whether this process reaches Temporal', Number(hasTemporal)],
    ...stored,
  ];
}

async function storedGauges({ store: { db }, config }: Context): Promise<Reading[]> {
  const running = await countWithStatus(db, ['running']);
  return [
    ['sessions_running', 'Running sessions, the queued ones among them', running],
    ['sessions_queued', 'Sessions beyond concurrency.sessions', Math.max(0, running - config.concurrency.sessions)],
    ['sessions_waiting', 'Sessions that wait for a decision', await countWithStatus(db, ['waiting'])],
    ['workers', 'Workers that are alive and take work', (await liveWorkers(db)).length],
  ];
}
