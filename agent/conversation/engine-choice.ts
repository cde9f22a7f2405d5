import { type EngineKind, EXTERNAL, engineKinds } from '../../protocol/api/play.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import { Blocked } from '../../service/errors.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Engine } from '../engines/engine.ts';

/** An agent from outside is briefed as a model of this size is. Its replies come through agent/outside/moves.ts. */
export const OUTSIDE: Engine = {
  identity: EXTERNAL,
  contextTokens: 200_000,
  call: () => Promise.reject(new Error('A model was called for a role that is played from outside.')),
};

export function engineKindOf({ ledger, services }: AgentAttempt, side: Side): EngineKind | undefined {
  return engineKinds(services.config).get(ledger.terms.engines[side]);
}

export function isPlayedOutside(attempt: AgentAttempt, side: Side): boolean {
  return (engineKindOf(attempt, side) ?? 'model') !== 'model';
}

export function engineOf(attempt: AgentAttempt, side: Side): Engine {
  if (isPlayedOutside(attempt, side)) return OUTSIDE;
  const { ledger, services } = attempt;
  const name = ledger.terms.engines[side];
  const engine = services.engines.get(name);
  if (engine) return engine;
  throw new Blocked({ kind: 'engine_unknown', engine: name });
}
