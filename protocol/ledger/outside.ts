// What the record of a session says about roles that agents from outside play.
import type { Mode } from '../api/request.ts';
import type { PathList } from '../repository/paths.ts';
import { MODES, type Side } from './modes.ts';

/** Kept for each side whose calls have come from outside. */
export interface OutsidePlay {
  engine: string;
  playsBoth: boolean;
}

export type OutsideLimitation =
  { kind: 'played_outside'; role: string; engine: string } | { kind: 'one_agent_played_both' };

/** An entry of the exchange that is for the user alone. */
export interface NoticeEntry {
  kind: 'notice';
  round: number;
  role: string;
  notice: { kind: 'taken_over' } | { kind: 'working_tree_changed'; paths: PathList };
}

export type AgentBlock = { role: string; agent: string } & (
  | { kind: 'agent_absent'; minutes: number }
  | { kind: 'agent_not_installed'; program: string }
  | { kind: 'agent_not_logged_in'; login: string | null; said: string }
  | { kind: 'agent_stopped'; count: number; said: string }
);

export function outsideLimitations(mode: Mode, outside: Partial<Record<Side, OutsidePlay>> = {}): OutsideLimitation[] {
  const limitations = (['author', 'challenger'] as const).flatMap((side): OutsideLimitation[] => {
    const engine = outside[side]?.engine;
    return engine === undefined ? [] : [{ kind: 'played_outside', role: MODES[mode][side].role, engine }];
  });
  if (outside.author?.playsBoth || outside.challenger?.playsBoth) limitations.push({ kind: 'one_agent_played_both' });
  return limitations;
}
