// What a role's conversation needs of the activity that runs it.
import type { Config } from '../protocol/api/config.ts';
import type { Side } from '../protocol/ledger/modes.ts';
import type { RefereeAttempt, RefereeServices } from '../referee/attempt.ts';
import type { Diff } from '../store/snapshots.ts';
import type { SessionState } from '../store/state.ts';
import type { Store } from '../store/store.ts';
import type { Engine } from './engines/engine.ts';

export interface AgentServices extends RefereeServices {
  store: Store;
  config: Config;
  agents: {
    /** Sees that the side's agent is started and at work. Gives the reason, and how long, if that has to wait. */
    attend(attempt: AgentAttempt, side: Side, workflowId: string): Promise<{ reason: string; ms: number } | undefined>;
    close(): void;
  };
  engines: Map<string, Engine>;
  warn(sessionId: string, error: unknown): void;
}

export interface AgentAttempt extends RefereeAttempt {
  readonly services: AgentServices;
  readonly state: SessionState;
  /** The worker's files as last journalled, whether it has reported them or not. In review mode, the target. */
  readonly latestTree: string;
  /** As `signal`, except that a worker which is stopping first gives a model call some time to finish. */
  readonly paidWorkSignal: AbortSignal;
  /** The diff of `tree` against the baseline. Undefined if the stored one is of this tree already. */
  diffToStore(tree: string): Promise<Diff | undefined>;
  /** The same, but one that is over the limit is recorded as such, where `diffToStore` throws. */
  diffSoFar(tree: string): Promise<Diff | undefined>;
  /**
   * In a cluster, the git pack that another worker needs for `object`. Store it in the transaction that journals
   * `object`. `since` is a tree that is journalled already.
   */
  packToStore(object: string | undefined, since: string | null): Promise<Uint8Array | undefined>;
}
