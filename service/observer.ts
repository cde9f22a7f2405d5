// Logs and counts what this process has committed. It records ids, names and numbers, never a user's or a model's text.

import type { Logger } from 'pino';
import { Counter, Registry } from 'prom-client';
import { exchangeEntryOf } from '../protocol/text/entries.ts';
import type { Draft } from '../store/draft.ts';

export class Observer {
  /** Holds the counters, for metrics.ts to publish. */
  readonly registry = new Registry();
  private readonly counters = {
    statusChanges: this.counter('status_changes', 'status', 'Sessions that entered a status'),
    escalations: this.counter('escalations', 'kind', 'Times that a session asked for a decision'),
    modelCalls: this.counter('model_calls', 'role', 'Model replies that were stored'),
    modelUsd: this.counter('model_usd', 'role', 'What those replies cost'),
    checks: this.counter('checks', 'outcome', 'Checks that ran on a snapshot'),
    placements: this.counter(
      'placements',
      'kind',
      'Sessions that this worker took: new ones, and takeovers from a worker that was gone',
    ),
  };

  constructor(private readonly log: Logger) {}

  observe({ id: sessionId, events, before, state }: Draft): void {
    const { log, counters } = this;
    const { round } = state.ledger;
    if (state.owner?.epoch !== before.owner?.epoch) {
      const kind = before.owner ? 'takeover' : 'new';
      counters.placements.labels(kind).inc();
      log.info({ sessionId, kind, worker: state.owner?.worker, from: before.owner?.worker }, 'placement');
    }
    for (const { type, data } of events) {
      if (type === 'status') {
        counters.statusChanges.labels(data.status).inc();
        log.info({ sessionId, round, status: data.status }, type);
      } else if (type === 'escalation') {
        counters.escalations.labels(data.kind).inc();
        log.info({ sessionId, round, escalationId: data.id, kind: data.kind }, type);
      } else if (type === 'step') {
        counters.modelCalls.labels(data.who).inc();
        counters.modelUsd.labels(data.who).inc(data.usd);
        log.debug({ sessionId, round, role: data.who, usd: data.usd }, type);
      } else if (type === 'check') {
        counters.checks.labels(data.passed ? 'passed' : 'failed').inc();
        log.info({ sessionId, round, passed: data.passed, exitCode: data.exitCode }, type);
      } else {
        log.info(
          { sessionId, round, label: exchangeEntryOf(data).label, by: data.kind === 'decision' ? data.by : undefined },
          type,
        );
      }
    }
  }

  private counter(name: string, label: string, help: string): Counter {
    return new Counter({ name: `hubo_${name}_total`, help, labelNames: [label], registers: [this.registry] });
  }
}
