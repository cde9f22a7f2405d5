import type { Attempt } from '../../activities/runtime/attempt.ts';
import type { Side } from '../../protocol/ledger/modes.ts';
import { Blocked } from '../../service/errors.ts';
import type { Engine } from '../engines/engine.ts';

export function engineOf({ ledger, services }: Attempt, side: Side): Engine {
  const name = ledger.terms.engines[side];
  const engine = services.engines.get(name);
  if (engine) return engine;
  throw new Blocked(
    `The engine "${name}" is no longer in config.json. Put it back and restart Hubo, or amend \`engines\`.`,
  );
}
