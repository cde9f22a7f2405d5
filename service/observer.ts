// Logs and counts what this process has committed. It takes ids, names and numbers only, and no one's text.
import type { Logger } from 'pino';
import type { Draft } from '../store/draft.ts';

/** Each counter's label, and its help text. */
export const COUNTERS = {
  status_changes: ['status', 'Sessions that entered a status'],
  escalations: ['kind', 'Times that a session asked for a decision'],
  model_calls: ['role', 'Model replies that were stored'],
  model_usd: ['role', 'What those replies cost'],
  checks: ['outcome', 'Checks that ran on a snapshot'],
  placements: ['kind', 'Sessions that this worker took: new ones, and takeovers from a worker that was gone'],
} as const;
export type CounterName = keyof typeof COUNTERS;

export class Observer {
  /** Plain numbers, so that the metrics library is loaded only if someone asks. */
  readonly counts = new Map<CounterName, Map<string, number>>();

  constructor(private readonly log: Logger) {}

  observe({ id: sessionId, events, before, state }: Draft): void {
    const { log } = this;
    const { round } = state.ledger;
    if (state.owner?.epoch !== before.owner?.epoch) {
      const kind = before.owner ? 'takeover' : 'new';
      this.count('placements', kind);
      log.info({ sessionId, kind, worker: state.owner?.worker, from: before.owner?.worker }, 'placement');
    }
    for (const { type, data } of events) {
      if (type === 'status') {
        this.count('status_changes', data.status);
        log.info({ sessionId, round, status: data.status }, type);
      } else if (type === 'escalation') {
        this.count('escalations', data.kind);
        log.info({ sessionId, round, escalationId: data.id, kind: data.kind }, type);
      } else if (type === 'step') {
        this.count('model_calls', data.who);
        this.count('model_usd', data.who, data.usd);
        log.debug({ sessionId, round, role: data.who, usd: data.usd }, type);
      } else if (type === 'check') {
        this.count('checks', data.passed ? 'passed' : 'failed');
        log.info({ sessionId, round, passed: data.passed, exitCode: data.exitCode }, type);
      } else {
        log.info({ sessionId, round, label: data.label, by: type === 'decision' ? before.claim?.by : undefined }, type);
      }
    }
  }

  private count(name: CounterName, label: string, amount = 1): void {
    const counts = this.counts.get(name) ?? new Map<string, number>();
    this.counts.set(name, counts.set(label, (counts.get(label) ?? 0) + amount));
  }
}
