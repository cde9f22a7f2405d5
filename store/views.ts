// Sessions as the API shows them, less their links.

import type { Check, Critique, Finding, Session, Status } from '../protocol/api/session.ts';
import { escalationOf } from '../protocol/text/escalations.ts';
import { limitationText } from '../protocol/text/limitations.ts';
import { failureOf } from '../protocol/text/repository/failures.ts';
import { awaitedAgentOf } from './access/joined-agents.ts';
import type { Database } from './database/tables.ts';
import { type Heading, matching, type Search } from './listings.ts';
import { type SessionState, spentOf } from './state.ts';
import { SessionGone } from './store.ts';

export type SessionView = Omit<Session, 'links'>;

export interface Filter extends Search {
  id?: string;
  idPrefix?: string;
  status?: Status;
  /** Only those created before the session with this cursor. */
  before?: number;
  limit: number;
}

export async function viewOf(db: Database, id: string): Promise<SessionView> {
  const [view] = (await listViews(db, { id, limit: 1 })).items;
  if (!view) throw new SessionGone(id);
  return view;
}

export async function statusOfSession(db: Database, id: string): Promise<Status> {
  const row = await db.selectFrom('sessions').select('status').where('id', '=', id).executeTakeFirst();
  if (!row) throw new SessionGone(id);
  return row.status;
}

/** Whether it will go on without the user: it runs, or holds a decision that is yet to be taken. */
export async function isUnderWay(db: Database, id: string): Promise<boolean> {
  const row = await db.selectFrom('sessions').select(['status', 'unsent']).where('id', '=', id).executeTakeFirst();
  if (!row) throw new SessionGone(id);
  return row.status === 'running' || (row.status === 'waiting' && row.unsent === 1);
}

/** Those that the roles closed or withdrew, latest first. */
export async function settledItems(db: Database, sessionId: string, limit: number): Promise<(Finding | Critique)[]> {
  const query = db.selectFrom('items').select('data').where('session_id', '=', sessionId);
  const rows = await query.orderBy('ordinal', 'desc').limit(limit).execute();
  return rows.map(({ data }) => JSON.parse(data)).filter(({ status }) => status === 'closed' || status === 'withdrawn');
}

/** Newest first. */
export async function listViews(db: Database, filter: Filter): Promise<{ items: SessionView[]; next: number | null }> {
  const { id, idPrefix, status, before, limit } = filter;
  let query = db
    .selectFrom('sessions')
    .innerJoin('specs', 'session_id', 'id')
    .select(['seq', 'id', 'status', 'state', 'heading']);
  if (id !== undefined) query = query.where('id', '=', id);
  // A range, unlike LIKE, uses the index in both databases. Ids are hexadecimal.
  if (idPrefix) query = query.where('id', '>=', idPrefix).where('id', '<', `${idPrefix}g`);
  if (status) query = query.where('status', '=', status);
  const search = matching(db, filter);
  if (search) query = query.where(search);
  if (before) query = query.where('seq', '<', before);
  const found = await query
    .orderBy('seq', 'desc')
    .limit(limit + 1)
    .execute();
  const rows = found.slice(0, limit);
  if (!rows.length) return { items: [], next: null };

  const views = new Map(rows.map((row) => [row.id, bareView(row)]));
  const ids = [...views.keys()];
  const [items, checks] = await Promise.all([
    db
      .selectFrom('items')
      .select(['session_id', 'list', 'data'])
      .where('session_id', 'in', ids)
      .orderBy('ordinal')
      .execute(),
    db
      .selectFrom('events')
      .select(['session_id', 'data'])
      .where('session_id', 'in', ids)
      .where('type', '=', 'check')
      .orderBy('seq')
      .execute(),
  ]);
  for (const { session_id, list, data } of items) views.get(session_id)?.[list].push(JSON.parse(data));
  for (const { session_id, data } of checks) views.get(session_id)?.checks.push(JSON.parse(data) as Check);
  return { items: [...views.values()], next: found.length > limit ? (rows.at(-1)?.seq ?? null) : null };
}

function bareView(row: { id: string; status: Status; state: string; heading: string }): SessionView {
  const state: SessionState = JSON.parse(row.state);
  const { ledger, progress, result, failure, usage } = state;
  return {
    id: row.id,
    mode: ledger.mode,
    ...(JSON.parse(row.heading) as Heading),
    round: ledger.round,
    status: row.status,
    progress,
    findings: [],
    critiques: [],
    checks: [],
    checkCommands: ledger.terms.checks,
    foundChecks: ledger.discovers && ledger.baselineDue ? state.foundChecks : undefined,
    escalation: ledger.escalation && escalationOf(ledger.escalation),
    decisionPending: ledger.claim !== null,
    hasBegun: state.baseline !== null,
    hasChange: hasChange(state),
    applied: ledger.applied,
    result: result && {
      ...result,
      baseCommit: state.baseline?.origin.history?.[0],
      applied: ledger.applied,
      limitations: result.limitations.map(limitationText),
      limitationDetails: result.limitations,
    },
    restoredEarlier: state.restoredEarlier,
    failure: failure && { ...failureOf(failure), cause: failure },
    usage,
    budget: ledger.terms.budget,
    engines: ledger.terms.engines,
    awaitedAgent: awaitedAgentOf(state),
    minutes: spentOf(state).minutes,
    createdAt: new Date(state.createdAt).toISOString(),
  };
}

function hasChange({ baseline, diffTree, treeBeforeUndone }: SessionState): boolean {
  return baseline !== null && diffTree !== (treeBeforeUndone ?? baseline.origin.unapplied[0] ?? baseline.tree);
}
