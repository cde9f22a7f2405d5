// The sides that agents from outside play: who holds each, and the calls that they have sent.
import { randomBytes } from 'node:crypto';
import type { PlayedCall } from '../../protocol/api/play.ts';
import type { Session } from '../../protocol/api/session.ts';
import { roleOf } from '../../protocol/ledger/ledger.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import { hashOf } from '../claims.ts';
import type { Database } from '../database/tables.ts';
import type { Draft } from '../draft.ts';
import { currentMove, type JoinedAgent, type SessionState } from '../state.ts';

/** It has the form of Hubo's tokens, which are redacted wherever they turn up, and begins with its session's id. */
const KEY = /^hubo_([0-9a-f]{12})[0-9a-f]{36}$/;
const NOBODY: JoinedAgent = { keyHash: null, engine: '', playsBoth: false, isNew: true, step: 0, playedSeq: null };

export function newKey(sessionId: string): string {
  return `hubo_${sessionId}${randomBytes(18).toString('hex')}`;
}

export function sessionOfKey(key: string): string | undefined {
  return KEY.exec(key)?.[1];
}

export function sideOfKey(state: SessionState, key: string): Side | undefined {
  return (['author', 'challenger'] as const).find((side) => agentOf(state, side).keyHash === hashOf(key));
}

export function agentOf({ joinedAgents }: SessionState, side: Side): JoinedAgent {
  return joinedAgents?.[side] ?? NOBODY;
}

export function changeAgent(state: SessionState, side: Side, changes: Partial<JoinedAgent>): void {
  state.joinedAgents = { ...state.joinedAgents, [side]: { ...agentOf(state, side), ...changes } };
}

/** Gives the side to the holder of this key, and ends the key before it. */
export function joinAs(draft: Draft, side: Side, key: string, playsBoth = false): void {
  const { state } = draft;
  const { ledger, move } = state;
  changeAgent(state, side, { keyHash: hashOf(key), engine: ledger.terms.engines[side], playsBoth, isNew: true });
  if (move?.side === side && move.status === 'offered' && !move.promptHash)
    state.move = { ...move, status: 'withdrawn' };
}

export function noteTakeover(draft: Draft, side: Side): void {
  const { ledger } = draft.state;
  const data = {
    kind: 'notice',
    round: ledger.round,
    role: roleOf(ledger, side),
    notice: { kind: 'taken_over' },
  } as const;
  draft.emit({ type: 'report', data });
}

export function awaitedAgentOf(state: SessionState): Session['awaitedAgent'] {
  const move = currentMove(state);
  if (move?.status !== 'offered') return null;
  const { side, turn, engine } = move;
  const agent = agentOf(state, side);
  const hasJoined = agent.engine === engine;
  return { side, role: roleOf(state.ledger, side), turn, hasJoined, playsBoth: hasJoined && agent.playsBoth };
}

export async function writeCalls({ db, id }: Draft, side: Side, step: number, calls: PlayedCall[]): Promise<void> {
  await db
    .insertInto('played_calls')
    .values({ session_id: id, side, step, calls: JSON.stringify(calls) })
    .execute();
}

export async function readCalls(db: Database, id: string, side: Side, step: number): Promise<PlayedCall[] | undefined> {
  const row = await db
    .selectFrom('played_calls')
    .select('calls')
    .where((where) => where.and({ session_id: id, side, step }))
    .executeTakeFirst();
  return row && JSON.parse(row.calls);
}
