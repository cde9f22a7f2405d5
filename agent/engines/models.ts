// The built-in prices and context sizes of models, and the calculation of a call's cost.
import type { Config, Price } from '../../protocol/api/config.ts';
import type { Tokens } from './api.ts';
import { listedContextTokens, listedUsd } from './catalogue.ts';
import type { CallUsage } from './engine.ts';

/** USD per million tokens, as of January 2027. These come before the catalogue, which lags behind new models. */
const KNOWN_PRICES: Record<string, Price> = {
  'claude-opus-5-6': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-opus-5-5': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-sonnet-5-6': { input: 2, output: 10 },
  'claude-fable-5-2': { input: 8, output: 40 },
  // The most expensive of the current models, which a model with no price is charged as.
  'claude-fable-5-1': { input: 10, output: 50, cacheRead: 0.25 },
};

/** Cache prices, as multiples of the input price. */
const CACHE_FACTOR = { read: 0.1, write5m: 1.25, write1h: 2 };

export function knownContextTokens(model: string, baseUrl: string): number | undefined {
  return Object.hasOwn(KNOWN_PRICES, model) ? 1_000_000 : listedContextTokens(model, baseUrl);
}

export function usageOf(tokens: Tokens, model: string, baseUrl: string, configured: Config['prices']): CallUsage {
  const { uncached, cacheRead, cacheWrite5m, cacheWrite1h, output } = tokens;
  const hasOwnPrice = Object.hasOwn(configured, model) || Object.hasOwn(KNOWN_PRICES, model);
  const listed = hasOwnPrice ? undefined : listedUsd(model, baseUrl, tokens);
  return {
    inputTokens: uncached + cacheRead + cacheWrite5m + cacheWrite1h,
    outputTokens: output,
    usd: listed ?? usdOf(tokens, priceOf(model, configured)),
  };
}

/**
 * A model with no price is charged the highest known price for each kind of token, so that a session pauses too early
 * rather than overspends.
 */
function priceOf(model: string, configured: Config['prices']): Required<Price> {
  const prices = new Map(Object.entries({ ...KNOWN_PRICES, ...configured }));
  const own = prices.get(model);
  const candidates = own ? [own] : [...prices.values()];
  return {
    input: Math.max(...candidates.map(({ input }) => input)),
    output: Math.max(...candidates.map(({ output }) => output)),
    cacheRead: Math.max(...candidates.map(({ input, cacheRead }) => cacheRead ?? input * CACHE_FACTOR.read)),
  };
}

function usdOf({ uncached, cacheRead, cacheWrite5m, cacheWrite1h, output }: Tokens, price: Required<Price>): number {
  const weightedInput = uncached + cacheWrite5m * CACHE_FACTOR.write5m + cacheWrite1h * CACHE_FACTOR.write1h;
  return (weightedInput * price.input + cacheRead * price.cacheRead + output * price.output) / 1e6;
}

/** For a server that reports no usage. Counting nothing would switch off the budget and the context limit. */
export function estimateTokens(sent: unknown, received: unknown): Tokens {
  const count = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / 3);
  return { uncached: count(sent), cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0, output: count(received) };
}
