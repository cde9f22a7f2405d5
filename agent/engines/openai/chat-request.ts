import type OpenAI from 'openai';
import type { ModelMessage, ToolCall } from '../../../protocol/conversation.ts';
import type { Endpoint } from '../api.ts';
import type { ModelRequest } from '../engine.ts';
import { sendableInput, turnsOf, type UserTurn } from '../turns.ts';

type ChatMessage = OpenAI.ChatCompletionMessageParam;

export function chatRequest(request: ModelRequest, endpoint: Endpoint): OpenAI.ChatCompletionCreateParamsStreaming {
  const { model, effort, maxOutputTokens, baseUrl } = endpoint;
  const tools = request.tools.map(({ name, description, input }) => ({
    type: 'function' as const,
    function: { name, description, parameters: input },
  }));
  // OpenAI's reasoning models refuse the older name, and several other servers ignore the newer one.
  const isOpenAi = /\.(openai|azure)\.com$/.test(new URL(baseUrl).hostname);
  const messages: ChatMessage[] = [
    { role: 'system', content: request.system.toWellFormed() },
    ...turnsOf(request.messages).flatMap((turn) => (turn.role === 'model' ? modelMessage(turn) : userMessages(turn))),
  ];
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    ...(maxOutputTokens && { [isOpenAi ? 'max_completion_tokens' : 'max_tokens']: maxOutputTokens }),
    ...(effort && { reasoning_effort: effort }),
    ...(tools.length > 0 && { tools }),
    messages: needsCacheMarkers(endpoint) ? withCacheMarkers(messages, request.cacheLifetime) : messages,
  };
}

/** OpenRouter caches nothing for Claude unless it is asked to, and other servers refuse the field. */
export function needsCacheMarkers({ baseUrl, model }: Endpoint): boolean {
  return /(^|\.)openrouter\.ai$/.test(new URL(baseUrl).hostname) && model.includes('anthropic/');
}

/** Marks the end of the system prompt, and that of the conversation. */
function withCacheMarkers(messages: ChatMessage[], ttl: ModelRequest['cacheLifetime']): ChatMessage[] {
  return messages.map((message, at) => {
    if (at > 0 && at < messages.length - 1) return message;
    const parts = Array.isArray(message.content) ? message.content : [{ type: 'text', text: message.content }];
    const content = [...parts.slice(0, -1), { ...parts.at(-1), cache_control: { type: 'ephemeral', ttl } }];
    return { ...message, content } as unknown as ChatMessage;
  });
}

function modelMessage({ native, text, calls }: ModelMessage): ChatMessage {
  return typeof native === 'string' ? JSON.parse(native) : assistantMessage(text, calls.map(functionCall));
}

export function assistantMessage(
  content: string,
  calls: OpenAI.ChatCompletionMessageToolCall[],
): OpenAI.ChatCompletionAssistantMessageParam {
  return { role: 'assistant', content, ...(calls.length > 0 && { tool_calls: calls }) };
}

export function functionCall({ id, name, input }: ToolCall): OpenAI.ChatCompletionMessageToolCall {
  return { id, type: 'function', function: { name, arguments: JSON.stringify(sendableInput(input)) } };
}

/** A tool's message has no error flag and takes only text, so images follow in the user's message. */
function userMessages({ results, texts, images: given }: UserTurn): ChatMessage[] {
  const messages: ChatMessage[] = results.map(({ callId, text, isError }) => ({
    role: 'tool',
    tool_call_id: callId,
    content: isError ? `Error: ${text}` : text,
  }));
  const images = [...results.flatMap(({ image }) => image ?? []), ...given].map(({ mediaType, base64 }) => ({
    type: 'image_url' as const,
    image_url: { url: `data:${mediaType};base64,${base64}` },
  }));
  const text = texts.join('\n\n');
  if (images.length > 0) {
    messages.push({ role: 'user', content: [...images, { type: 'text', text: text || 'The images that you read.' }] });
  } else if (text) {
    messages.push({ role: 'user', content: text });
  }
  return messages;
}
