// What stands between an engine and one vendor's API.
import type { EngineConfig } from '../../protocol/config.ts';
import type { ModelMessage } from '../../protocol/conversation.ts';
import type { ModelRequest } from './engine.ts';
import { ApiFailure } from './errors.ts';

/** Makes one call. Whatever goes wrong between here and the server is an `ApiFailure`. */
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

/**
 * The options that both SDKs take. Each mixes keys, account ids and headers from the environment into its requests,
 * so none of the headers that it builds is sent.
 */
export function clientOptions({ baseUrl, key }: Endpoint, apiHeaders: Record<string, string> = {}) {
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': 'hubo',
    ...(key && { authorization: `Bearer ${key}` }),
    ...apiHeaders,
  };
  // A redirect would carry the key and the user's code to an address that the operator never named.
  const send: typeof fetch = (url, init) => fetch(url, { ...init, headers, redirect: 'manual' });
  return { baseURL: baseUrl, apiKey: 'never sent', maxRetries: 0, logLevel: 'off', fetch: send } as const;
}

/** A web page at the base URL would otherwise read as a stream that breaks every time. */
export function expectEventStream({ status, headers }: Response): void {
  const type = headers.get('content-type') ?? '';
  if (/html|application\/json/.test(type)) throw new ApiFailure({ status, message: `it sent ${type}, not a stream` });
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
