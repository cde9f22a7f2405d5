// Tells Temporal what the store already holds. Every call here may fail or be repeated: the reconciler makes it again
// for as long as the store says that it is unsent.

import { setTimeout as sleep } from 'node:timers/promises';
import {
  Client,
  Connection,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { hasEnded } from '../protocol/api/status.ts';
import type { Chore } from '../protocol/ledger/ledger.ts';
import { isUndecided, statusOf } from '../protocol/ledger/phases.ts';

import { listedAs, workflowLabels } from '../protocol/text/formats/temporal.ts';
import {
  DECISION_SIGNAL,
  taskQueueOf,
  WAKE_SIGNAL,
  WORKFLOW_TASK_TIMEOUT_MS,
  workflowIdOf,
} from '../protocol/workflow.ts';
import { currentMove } from '../store/state.ts';

import type { Store } from '../store/store.ts';
import { proxyChannelArgs, type TemporalSettings } from './temporal.ts';

const DELETION_WAIT_MS = 1000;
const GRPC_INVALID_ARGUMENT = 3;
const CALL_DEADLINE_MS = 3000;
// gRPC would wait up to two minutes between tries, long after a restarted Temporal is back.
const QUICK_RECONNECTION = { 'grpc.initial_reconnect_backoff_ms': 50, 'grpc.max_reconnect_backoff_ms': 200 };

export class Outbox {
  readonly client: Client;
  readonly namespace: string;
  readonly taskQueue: string;

  constructor(
    readonly settings: TemporalSettings,
    private readonly store: Store,
  ) {
    const { namespace, connection } = settings;
    const channelArgs = { ...QUICK_RECONNECTION, ...proxyChannelArgs(settings) };
    // No interceptors, so no retries: callers want to hear at once that Temporal is away.
    const lazy = Connection.lazy({ ...connection, channelArgs, interceptors: [] });
    this.client = new Client({ connection: lazy, namespace });
    this.namespace = namespace;
    this.taskQueue = taskQueueOf(store.installationId);
  }

  /** Starts the session's workflow, unless it is running. */
  async start(sessionId: string): Promise<void> {
    const heading = await this.store.heading(sessionId);
    const options = { ...this.optionsFor(workflowIdOf(sessionId), sessionId), ...workflowLabels(heading) };
    const start = (typedSearchAttributes?: ReturnType<typeof listedAs>): Promise<unknown> =>
      this.withDeadline(() => this.client.workflow.start('huboSession', { ...options, typedSearchAttributes }));
    await start(listedAs(heading))
      .catch((error) => {
        // The operator of this Temporal has not added Hubo's search attributes.
        if (error.cause?.code === GRPC_INVALID_ARGUMENT) return start();
        throw error;
      })
      .catch((error) => {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      });
  }

  /** Sends whatever the session is waiting on: a workflow, a decision, a cancel, a chore or an agent's calls. */
  async send(sessionId: string): Promise<void> {
    const handle = this.client.workflow.getHandle(workflowIdOf(sessionId));
    const workflowStatus = await this.statusOf(handle);
    // Read second: a workflow ends only after its session has, so this cannot restart one that has just finished.
    const state = await this.store.state(sessionId);
    const { ledger } = state;
    const { claim, chore } = ledger;
    if (chore) await this.startChore(sessionId, chore);
    if (hasEnded(statusOf(ledger))) return;

    if (workflowStatus === 'TERMINATED' || workflowStatus === 'CANCELLED') {
      await this.store.change(sessionId, (draft) => {
        if (isUndecided(draft.state.ledger)) draft.record({ type: 'cancelAsked' });
      });
    }
    if (workflowStatus !== 'RUNNING') await this.start(sessionId);
    else if (ledger.phase === 'cancelling') await this.withDeadline(() => handle.cancel());
    // The decision itself stays in the store, so none of its text gets into the history.
    if (claim)
      await this.withDeadline(() => handle.signal(DECISION_SIGNAL, { escalationId: claim.decision.escalationId }));
    const move = currentMove(state);
    if (move && move.status !== 'offered') await this.wake(move.workflowId);
  }

  /** Has a turn that waits for its agent look at the store again. One that has ended is followed by one that will. */
  async wake(workflowId: string): Promise<void> {
    await this.withDeadline(() => this.client.workflow.getHandle(workflowId).signal(WAKE_SIGNAL)).catch((error) => {
      if (!isNotFound(error)) throw error;
    });
  }

  startChore(sessionId: string, chore: Chore): Promise<WorkflowHandle> {
    // The workflow that erases is not named after the session, whose workflows it deletes.
    const workflowId = chore === 'apply' ? `${workflowIdOf(sessionId)}-apply` : `erase-${sessionId}`;
    const options = { ...this.optionsFor(workflowId, sessionId), workflowIdConflictPolicy: 'USE_EXISTING' as const };
    return this.withDeadline(() => this.client.workflow.start('huboChore', options));
  }

  /** Deletes every run of the session's workflows. Temporal would leave the children. */
  async forget(sessionId: string): Promise<void> {
    const { namespace, client } = this;
    const workflowId = workflowIdOf(sessionId);
    // The list can lag behind, so the session's own workflow is also named outright.
    const runs: { workflowId: string; runId?: string }[] = [{ workflowId }];
    for await (const run of client.workflow.list({ query: `WorkflowId STARTS_WITH "${workflowId}"` })) runs.push(run);
    for (const { workflowId, runId } of runs) {
      await client.workflowService
        .deleteWorkflowExecution({ namespace, workflowExecution: { workflowId, runId } })
        .catch((error) => {
          if (!isNotFound(error)) throw error;
        });
    }
    // Temporal deletes in the background, as a rule within moments.
    const handle = client.workflow.getHandle(workflowId);
    for (const end = Date.now() + DELETION_WAIT_MS; Date.now() < end && (await this.statusOf(handle)); )
      await sleep(25);
  }

  async isReachable(): Promise<boolean> {
    return (await this.whyUnreachable()) === undefined;
  }

  whyUnreachable(): Promise<string | undefined> {
    const { client, namespace } = this;
    return this.withDeadline(() => client.workflowService.describeNamespace({ namespace })).then(
      () => undefined,
      (error) => error.message,
    );
  }

  close(): Promise<void> {
    return this.client.connection.close().catch(() => {});
  }

  private async statusOf(handle: WorkflowHandle): Promise<string | undefined> {
    try {
      return (await this.withDeadline(() => handle.describe())).status.name;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    }
  }

  private optionsFor(
    workflowId: string,
    sessionId: string,
  ): { workflowId: string; taskQueue: string; args: [string]; workflowTaskTimeout: number } {
    return { workflowId, taskQueue: this.taskQueue, args: [sessionId], workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS };
  }

  private withDeadline<T>(call: () => Promise<T>): Promise<T> {
    return this.client.withDeadline(Date.now() + CALL_DEADLINE_MS, call);
  }
}

export function isNotFound(error: unknown): boolean {
  const GRPC_NOT_FOUND = 5;
  return error instanceof WorkflowNotFoundError || (error as { code?: number }).code === GRPC_NOT_FOUND;
}
