import type { Side } from '../../protocol/ledger/modes.ts';
import { Blocked } from '../../service/errors.ts';
import type { AgentAttempt } from '../attempt.ts';
import type { Engine } from '../engines/engine.ts';

export function engineOf({ ledger, services }: AgentAttempt, side: Side): Engine {
  const name = ledger.terms.engines[side];
  const engine = services.engines.get(name);
  if (engine) return engine;
  throw new Blocked({ kind: 'engine_unknown', engine: name });
}
