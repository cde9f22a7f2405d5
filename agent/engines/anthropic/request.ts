import type Anthropic from '@anthropic-ai/sdk';
import type { Image, ModelMessage, ToolResult } from '../../../protocol/conversation.ts';
import type { Endpoint } from '../api.ts';
import type { ModelRequest } from '../engine.ts';
import { identifier, sendableInput, turnsOf, type UserTurn } from '../turns.ts';

/**
 * The default output limit is high because thinking counts towards it, and a reply that reaches it is paid for but
 * discarded.
 */
const OUTPUT_TOKENS = 64_000;

export function messagesRequest(request: ModelRequest, endpoint: Endpoint): Anthropic.MessageCreateParamsStreaming {
  const { model, effort, maxOutputTokens, contextTokens } = endpoint;
  const tools = request.tools.map(({ name, description, input }) => ({
    name,
    description,
    input_schema: input as Anthropic.Tool.InputSchema,
  }));
  const messages = turnsOf(request.messages).map((turn, index, turns): Anthropic.MessageParam => {
    if (turn.role === 'model') return { role: 'assistant', content: modelBlocks(turn) };
    const content = userBlocks(turn);
    const last = content.at(-1);
    if (last && index === turns.length - 1) last.cache_control = { type: 'ephemeral', ttl: request.cacheLifetime };
    return { role: 'user', content };
  });
  return {
    model,
    max_tokens: maxOutputTokens ?? Math.min(OUTPUT_TOKENS, Math.floor(contextTokens / 4)),
    stream: true,
    ...(effort && { output_config: { effort } }),
    ...(tools.length > 0 && { tools }),
    // The tools come before the system prompt, so this cache marker covers both.
    system: [{ type: 'text', text: request.system.toWellFormed(), cache_control: { type: 'ephemeral', ttl: '1h' } }],
    messages,
  };
}

function modelBlocks({ native, text, calls }: ModelMessage): Anthropic.ContentBlockParam[] {
  if (typeof native === 'string') return JSON.parse(native);
  const uses = calls.map(({ id, name, input }): Anthropic.ToolUseBlockParam => {
    return { type: 'tool_use', id: identifier(id), name: identifier(name), input: sendableInput(input) };
  });
  return text.trim() ? [{ type: 'text', text }, ...uses] : uses;
}

type UserBlock = Anthropic.ToolResultBlockParam | Anthropic.ImageBlockParam | Anthropic.TextBlockParam;

function userBlocks({ results, images, texts }: UserTurn): UserBlock[] {
  return [
    ...results.map(resultBlock),
    ...images.map(imageBlock),
    ...texts.map((text) => ({ type: 'text' as const, text })),
  ];
}

function resultBlock({ callId, text, isError, image }: ToolResult): Anthropic.ToolResultBlockParam {
  const block = { type: 'tool_result', tool_use_id: identifier(callId), content: text } as const;
  if (isError) return { ...block, is_error: true };
  if (!image) return block;
  return { ...block, content: [{ type: 'text', text }, imageBlock(image)] };
}

function imageBlock({ mediaType, base64 }: Image): Anthropic.ImageBlockParam {
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
}
