// Notices a server that drops part of a prompt without an error, as Ollama does.
import type { Endpoint, Outcome } from '../api.ts';
import type { ModelRequest } from '../engine.ts';

/** Ollama cuts to no less than half of its context, and a smaller count is more likely made up than measured. */
const FEWEST_BELIEVED_TOKENS = 1000;

/** What replaces the reply, if the server counted fewer tokens than the prompt can have. */
export function cutPrompt(request: ModelRequest, readTokens: number, endpoint: Endpoint): Outcome | undefined {
  if (readTokens < FEWEST_BELIEVED_TOKENS) return undefined;
  const sentTokens = fewestTokens(request);
  if (readTokens >= sentTokens) return undefined;
  const { name: engine, model, contextTokens } = endpoint;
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
