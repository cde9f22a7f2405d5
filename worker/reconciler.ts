// Brings Temporal into line with the store: it starts a workflow that is missing, resends what a crash left unsent,
// and notices a workflow that was terminated. Any number of workers may run it at once.
import { sessionIdOf } from '../protocol/workflow.ts';
import type { Context } from '../service/context.ts';
import { liveWorkers } from '../store/cluster/workers.ts';
import { SessionGone } from '../store/store.ts';
import { countWithStatus, idsWithStatus, unsentIds } from '../store/upkeep.ts';

export const RECONCILE_MS = 2000;
const COUNT_EVERY_MS = 30_000;
/** Temporal's list of workflows can lag behind. */
const LAG_MS = 10_000;
/** In a larger cluster about this many workers, chosen at random, run each pass, so that the load stays constant. */
const WORKERS_IN_A_PASS = 4;
const UNENDED = ['running', 'waiting'] as const;

export class Reconciler {
  private lookedAt = Date.now();
  private countedAt: number | undefined;

  constructor(private readonly context: Context) {}

  async reconcile(): Promise<void> {
    const { store, outbox } = this.context;
    if (Math.random() * (await liveWorkers(store.db)).length > WORKERS_IN_A_PASS) return;
    if (!(await outbox.isReachable())) return;
    const ids = [...(await unsentIds(store.db)), ...(await this.recentlyStopped()), ...(await this.missing())];
    for (const id of new Set(ids)) {
      await outbox.send(id).catch((error) => error instanceof SessionGone || this.context.warn(id, error));
    }
  }

  private async recentlyStopped(): Promise<string[]> {
    const now = Date.now();
    const since = new Date(this.lookedAt - LAG_MS).toISOString();
    const ids = await this.sessionsWhere(
      `ExecutionStatus IN ("Terminated", "Failed", "Canceled") AND CloseTime > "${since}"`,
    );
    this.lookedAt = now;
    return ids;
  }

  /** Listing 10,000 workflows is slow, so after the first pass they are listed only if their count is too low. */
  private async missing(): Promise<string[]> {
    const { store, outbox } = this.context;
    const running = 'ExecutionStatus = "Running"';
    if (this.countedAt !== undefined) {
      if (Date.now() - this.countedAt < COUNT_EVERY_MS) return [];
      this.countedAt = Date.now();
      const expected = await countWithStatus(store.db, [...UNENDED]);
      if ((await outbox.client.workflow.count(this.query(running))).count >= expected) return [];
    }
    const unended = await idsWithStatus(store.db, [...UNENDED]);
    const known = new Set(unended.length ? await this.sessionsWhere(running) : []);
    this.countedAt = Date.now();
    return unended.filter((id) => !known.has(id));
  }

  private async sessionsWhere(condition: string): Promise<string[]> {
    const ids: string[] = [];
    for await (const { workflowId } of this.context.outbox.client.workflow.list({ query: this.query(condition) })) {
      ids.push(sessionIdOf(workflowId));
    }
    return ids;
  }

  private query(condition: string): string {
    return `WorkflowType = "huboSession" AND TaskQueue = "${this.context.outbox.taskQueue}" AND ${condition}`;
  }
}
