// Of the decisions that race for an escalation, through HTTP or as signals, exactly one wins.
import { createHash } from 'node:crypto';
import type { Decision } from '../protocol/api/request.ts';
import { decisionRefusal } from '../protocol/ledger/waiting/decisions.ts';
import type { Draft } from './draft.ts';
import { spentOf } from './state.ts';

export interface ClaimRefusal {
  code: 'escalation_not_open' | 'already_decided' | 'decision_does_not_answer';
  detail: string;
}

/** Succeeds too if this very decision has won before. */
export async function claim(draft: Draft, decision: Decision, by: string): Promise<ClaimRefusal | undefined> {
  const { db, state } = draft;
  const { escalationId } = decision;
  const key = { session_id: draft.id, escalation_id: escalationId };
  const winner = await db
    .selectFrom('decisions')
    .select('body_hash')
    .where((where) => where.and(key))
    .executeTakeFirst();
  if (winner?.body_hash === hashOf(decision)) return undefined;
  if (winner) return { code: 'already_decided', detail: `Another decision has answered ${escalationId}.` };

  const open = state.ledger.escalation?.id;
  if (open !== escalationId) {
    const now = open ? `The open one is ${open}.` : 'The session is not waiting for a decision.';
    return { code: 'escalation_not_open', detail: `The escalation "${escalationId}" is not open. ${now}` };
  }
  const detail = decisionRefusal(state.ledger, decision, spentOf(state));
  if (detail) return { code: 'decision_does_not_answer', detail };

  await db
    .insertInto('decisions')
    .values({ ...key, body_hash: hashOf(decision) })
    .execute();
  draft.record({ type: 'claimed', decision, by });
  return undefined;
}

/** For values that a schema has parsed, which puts their keys in one order. */
export function hashOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}
