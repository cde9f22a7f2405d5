// One try at one activity: its view of the session, and its only way to write.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../../agent/engines/engine.ts';
import type { Config } from '../../protocol/api/config.ts';
import type { Session } from '../../protocol/api/session.ts';
import type { SessionSpec } from '../../protocol/api/spec.ts';
import { budgetQuestion } from '../../protocol/ledger/budget.ts';
import type { Ledger } from '../../protocol/ledger/ledger.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import { isUndecided } from '../../protocol/ledger/record.ts';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { outageOf } from '../../service/outages.ts';
import type { Redact } from '../../service/redaction.ts';
import type { Draft } from '../../store/draft.ts';
import { progressOf, type SessionState, spentOf } from '../../store/state.ts';
import type { Store } from '../../store/store.ts';
import { markWrite } from '../../store/writes.ts';
import type { Workspace, Workspaces } from '../../workspace/workspace.ts';
import type { Signals } from './locks.ts';

const WRITE_RETRY_MS = 1000;

export interface Services {
  store: Store;
  /** Null on a single machine, where sessions have no owner. */
  workerId: string | null;
  config: Config;
  workspaces: Workspaces;
  sandbox: Sandbox;
  engines: Map<string, Engine>;
  redact: Redact;
  /** As the API shows it. */
  session(sessionId: string): Promise<Session>;
  /** Deletes all that Temporal knows of a session. */
  forgetWorkflows(sessionId: string): Promise<void>;
  warn(sessionId: string, error: unknown): void;
}

export class BudgetSpent extends Error {}

/** The session was cancelled under this attempt, which must leave the ledger as it is. */
export class Overtaken extends Error {}

/** The session belongs to another worker, so this attempt may write nothing. */
export class Moved extends Error {
  constructor() {
    super('The session is on another worker.');
  }
}

export class Attempt {
  private readonly epoch: number | undefined;
  /** The monotonic clock stands still while a laptop sleeps, so that time is not charged to the budget. */
  private countedUntil = performance.now();
  private knownSpec?: Promise<SessionSpec>;

  constructor(
    readonly services: Services,
    readonly id: string,
    public state: SessionState,
    readonly signals: Signals,
  ) {
    if ((state.owner?.worker ?? null) !== services.workerId) throw new Moved();
    this.epoch = state.owner?.epoch;
  }

  get signal(): AbortSignal {
    return this.signals.work;
  }

  get ledger(): Ledger {
    return this.state.ledger;
  }

  get baseline(): Baseline {
    return this.state.baseline as Baseline;
  }

  get workspace(): Workspace {
    return this.services.workspaces.open(this.id, this.baseline);
  }

  /** The worker's files as last journalled, reported or not. In review mode, the target. */
  get latestTree(): string {
    return latestTreeOf(this.state);
  }

  spec(): Promise<SessionSpec> {
    this.knownSpec ??= this.services.store.spec(this.id);
    return this.knownSpec;
  }

  /**
   * Changes the session in one transaction. It waits out a full disk or an absent database in place, because what it
   * holds may be a reply that was paid for. So `edit` may run again, and must change nothing but the draft.
   */
  async change<T>(edit: (draft: Draft) => T | Promise<T>): Promise<T> {
    const { store } = this.services;
    const mark = randomUUID();
    let outcome: T | undefined;
    for (;;) {
      try {
        this.state = await store.change(this.id, async (draft) => {
          if (draft.state.owner?.epoch !== this.epoch) throw new Moved();
          if (!store.isShared || (await markWrite(draft, mark))) {
            outcome = await edit(draft);
            this.countWork(draft.state);
          }
          return draft.state;
        });
        this.countedUntil = performance.now();
        return outcome as T;
      } catch (error) {
        if (!outageOf(error)) throw error;
        this.services.warn(this.id, error);
        await sleep(WRITE_RETRY_MS, undefined, { signal: this.signals.paidWork });
        this.countedUntil = performance.now();
      }
    }
  }

  /** As `change`, for what moves the argument on, which a cancel forbids. */
  advance<T>(edit: (draft: Draft) => T | Promise<T>): Promise<T> {
    return this.change((draft) => {
      if (!isUndecided(draft.state.ledger)) throw new Overtaken();
      return edit(draft);
    });
  }

  async show(who: string, doing: string): Promise<void> {
    await this.change(({ state }) => {
      state.progress = progressOf(who, doing);
    });
  }

  /** Before every model call and check. */
  requireBudget(): void {
    const question = budgetQuestion(this.ledger.terms.budget, spentOf(this.state));
    if (question) throw new BudgetSpent(question);
  }

  private countWork(state: SessionState): void {
    const now = Date.now();
    if (!isUndecided(state.ledger)) return;
    state.workedMs += Math.max(0, Math.min(performance.now() - this.countedUntil, now - state.workedUntil));
    state.workedUntil = now;
  }
}

export function latestTreeOf({ ledger, trees }: SessionState): string {
  return MODES[ledger.mode].author.writes ? trees.author : ledger.tree;
}
