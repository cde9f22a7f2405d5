// One transaction's changes to a session. The ledger, its items and its events are written together or not at all,
// and whatever leaves through the API passes the redactor here.

import { withoutCredentials } from '../protocol/api/request.ts';
import type { Status, StoredEvent } from '../protocol/api/session.ts';
import type { SessionSpec } from '../protocol/api/spec.ts';
import { hasEnded } from '../protocol/api/status.ts';
import { entryOf } from '../protocol/ledger/exchange/entries.ts';
import { isFromUser } from '../protocol/ledger/exchange/exchange.ts';
import { isCritique, statedCritique, statedFinding } from '../protocol/ledger/items.ts';
import type { Item } from '../protocol/ledger/ledger.ts';
import { statusOf } from '../protocol/ledger/phases.ts';
import { type LedgerEvent, record } from '../protocol/ledger/record.ts';
import { hideSecrets, secretsOf } from '../protocol/secrets.ts';
import type { Database } from './database/tables.ts';
import { isInLine, isUnsent, type SessionState } from './state.ts';
import { stateToRow } from './state-rows.ts';

export type RedactAll = <T>(value: T) => Promise<T>;

const ENTRY_TYPES: StoredEvent['type'][] = ['report', 'decision', 'note'];

export class Draft {
  readonly events: StoredEvent[] = [];
  private readonly items = new Map<string, Item>();
  readonly before: SessionState;

  constructor(
    readonly db: Database,
    readonly id: string,
    readonly state: SessionState,
    private readonly redactAll: RedactAll,
  ) {
    this.before = { ...state };
  }

  emit(event: StoredEvent): void {
    this.events.push(event);
  }

  record(event: LedgerEvent): void {
    const before = this.state.ledger;
    const after = record(before, event);
    this.state.ledger = after;

    const known = new Map(before.items.map((item) => [item.id, JSON.stringify(item)]));
    for (const item of after.items) if (known.get(item.id) !== JSON.stringify(item)) this.items.set(item.id, item);

    const entry = entryOf(before, after, event);
    if (entry) this.emit({ type: isFromUser(entry) ? entry.kind : 'report', data: entry });
    if (after.escalation && after.escalation.id !== before.escalation?.id) {
      this.state.escalatedAt = Date.now();
      this.emit({ type: 'escalation', data: after.escalation });
    }
    const status = statusOf(after);
    if (status !== statusOf(before)) this.emit({ type: 'status', data: { status, round: after.round } });
  }

  async write({ isNew = false } = {}): Promise<void> {
    const { db, id: session_id, state, before } = this;
    const status = statusOf(state.ledger);
    if (status !== 'running') state.progress = null;
    for (const field of ['progress', 'result', 'failure'] as const) {
      if (state[field] !== before[field]) Object.assign(state, { [field]: await this.redact(state[field]) });
    }
    if (state.ledger.escalation?.id !== before.ledger.escalation?.id) {
      state.ledger.escalation = await this.redact(state.ledger.escalation);
    }

    for (const item of this.items.values()) {
      const list = isCritique(state.ledger, item) ? 'critiques' : 'findings';
      const stated = list === 'critiques' ? statedCritique(item) : statedFinding(item);
      const data = JSON.stringify(await this.redact({ ...stated, status: item.status, history: item.history }));
      await db
        .insertInto('items')
        .values({ session_id, id: item.id, ordinal: item.ordinal, list, data })
        .onConflict((conflict) => conflict.columns(['session_id', 'id']).doUpdateSet({ data }))
        .execute();
    }
    for (const { type, data } of this.events) {
      const entry = ENTRY_TYPES.includes(type) ? ++state.entryCount : null;
      const row = { session_id, seq: ++state.eventCount, type, entry, data: JSON.stringify(await this.redact(data)) };
      await db.insertInto('events').values(row).execute();
    }

    if (before.ledger.phase === 'preparing' && state.ledger.phase !== 'preparing') await this.forgetCredentials();
    const isAsBefore = status === statusOf(before.ledger) && isInLine(state) === isInLine(before);
    const worker = state.owner?.worker ?? null;
    const row = await stateToRow(db, session_id, state, isNew ? undefined : before.ledger);
    const columns = { status, worker, unsent: Number(isUnsent(state)), state: row };
    await db
      .updateTable('sessions')
      .set(isAsBefore ? columns : { ...columns, ...timesOnEntering(status, isInLine(state)) })
      .where('id', '=', session_id)
      .execute();
  }

  private redact<T>(value: T): Promise<T> {
    return this.redactAll(hideSecrets(value, secretsOf(this.state.ledger.terms)));
  }

  /** A token in a URL is needed only for the clone. */
  private async forgetCredentials(): Promise<void> {
    const { db, id } = this;
    const row = await db.selectFrom('specs').select('spec').where('session_id', '=', id).executeTakeFirstOrThrow();
    const stored: SessionSpec = JSON.parse(row.spec);
    const repo = withoutCredentials(stored.repo);
    if (repo === stored.repo) return;
    await db
      .updateTable('specs')
      .set({ spec: JSON.stringify({ ...stored, repo }) })
      .where('session_id', '=', id)
      .execute();
  }
}

function timesOnEntering(status: Status, inLine: boolean): { running_since: number | null; ended_at: number | null } {
  const now = Date.now();
  return { running_since: inLine ? now : null, ended_at: hasEnded(status) ? now : null };
}
