// Notices a server that drops part of a prompt without an error, as Ollama does on each of its APIs.
import type { Endpoint, Outcome, Tokens } from './api.ts';
import type { ModelRequest } from './engine.ts';

/** Ollama cuts to no less than half of its context, and a smaller count is more likely made up than measured. */
const FEWEST_BELIEVED_TOKENS = 1000;

/** What replaces the reply, if the server counted fewer tokens than the prompt can have. */
export function cutPrompt(request: ModelRequest, tokens: Tokens, endpoint: Endpoint): Outcome | undefined {
  const { name: engine, type, model, contextTokens } = endpoint;
  // Claude's own API refuses a prompt that is too long.
  if (model.includes('claude') && !type.startsWith('openai')) return undefined;
  // Some gateways leave cached tokens out of the prompt's count, which then seems to be all cached.
  if (!tokens.uncached) return undefined;
  const readTokens = tokens.uncached + tokens.cacheRead + tokens.cacheWrite5m + tokens.cacheWrite1h;
  if (readTokens < FEWEST_BELIEVED_TOKENS) return undefined;
  const sentTokens = fewestTokens(request);
  if (readTokens >= sentTokens) return undefined;
  // The server's context is about as large as the settings say, so this conversation has only outgrown it.
  if (readTokens >= contextTokens / 2) return { stop: 'context_full' };
  return { stop: 'blocked', block: { kind: 'prompt_cut', engine, model, readTokens, sentTokens } };
}

/**
 * A word is at least one token, however well spaces and punctuation compress. The model's own text is left out,
 * because a server may drop the reasoning in it.
 */
function fewestTokens({ system, tools, messages }: ModelRequest): number {
  const said = messages.flatMap((message) => {
    if (message.role === 'model') return [];
    return message.role === 'user' ? message.text : message.result.text;
  });
  const text = [system, ...tools.map(({ description }) => description), ...said].join('\n');
  const words = text.match(/\S+/g)?.length ?? 0;
  // Some gateways do not count tokens, but estimate one for every four characters.
  return Math.min(words, Math.floor(text.length / 5));
}
