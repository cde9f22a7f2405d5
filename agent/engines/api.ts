// The interface between an engine and the adapter for one vendor's API.
import type { EngineConfig } from '../../protocol/api/config.ts';
import type { ModelMessage } from '../../protocol/conversation.ts';
import type { ModelRequest } from './engine.ts';

/** Makes one call. Any network or server error is thrown as an `ApiFailure`. */
export type Api = (request: ModelRequest) => Promise<Outcome & { tokens: Tokens }>;

export type Outcome =
  | { stop: 'complete'; message: ModelMessage }
  | { stop: 'cut_off' | 'context_full' }
  | { stop: 'blocked'; reason: string };

/** An engine's settings, with the defaults filled in. */
export interface Endpoint extends EngineConfig {
  name: string;
  baseUrl: string;
  key: string | undefined;
  contextTokens: number;
}

export interface Tokens {
  uncached: number;
  cacheRead: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  output: number;
}

export function refused({ name, model }: Endpoint, category?: string | null): Outcome {
  const why = category ? ` (category: ${category})` : '';
  return {
    stop: 'blocked',
    reason: `The model ${model} of the engine "${name}" refused to answer${why}. Try again, reword the task in a note, or amend the session's engines.`,
  };
}

export function unknownStop({ name, model }: Endpoint, stopReason: string): Outcome {
  return {
    stop: 'blocked',
    reason: `The model ${model} of the engine "${name}" stopped for a reason that Hubo does not know: "${stopReason.slice(0, 80)}". Try again, upgrade Hubo, or amend the session's engines.`,
  };
}
