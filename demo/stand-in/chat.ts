// The stand-in's Chat Completions.
import { z } from 'zod';
import { assertRule, type Dialect, HIDDEN_REASONING, halves, type Part, parseBody, sizes } from './dialect.ts';
import { toolName, toolSchema } from './tool-rules.ts';

const contentPart = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text: z.string() }),
  z.strictObject({ type: z.literal('image_url'), image_url: z.strictObject({ url: z.string() }) }),
]);
const toolCall = z.strictObject({
  id: z.string().min(1).max(40),
  type: z.literal('function'),
  function: z.strictObject({ name: z.string().min(1), arguments: z.string().startsWith('{') }),
});
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('system'), content: z.string() }),
  z.strictObject({ role: z.literal('user'), content: z.union([z.string(), z.array(contentPart)]) }),
  z.strictObject({ role: z.literal('tool'), tool_call_id: z.string(), content: z.string() }),
  z.strictObject({
    role: z.literal('assistant'),
    content: z.string().nullable(),
    reasoning_content: z.string().optional(),
    tool_calls: z.array(toolCall).min(1).optional(),
  }),
]);
type Message = z.infer<typeof message>;

const definition = z.strictObject({ name: toolName, description: z.string(), parameters: toolSchema });
const chatBody = z.strictObject({
  model: z.string().min(1),
  stream: z.literal(true),
  stream_options: z.strictObject({ include_usage: z.literal(true) }),
  max_tokens: z.int().positive().optional(),
  reasoning_effort: z.string().optional(),
  tools: z
    .array(z.strictObject({ type: z.literal('function'), function: definition }))
    .min(1)
    .optional(),
  messages: z.array(message).min(2),
});

const FINISH_REASONS: Record<string, string> = {
  tool_use: 'tool_calls',
  end_turn: 'stop',
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'content_filter',
};

export const chatDialect: Dialect = {
  parse(source) {
    const body = parseBody(source, chatBody);
    checkCalls(body.messages);
    const [system = '', opening = ''] = body.messages.slice(0, 2).map(textOf);
    return {
      body,
      system,
      opening,
      tools: body.tools?.map((tool) => tool.function.name) ?? [],
      parts: body.messages.slice(1).map(partOf),
      ...sizes(source, body.messages),
    };
  },

  stream({ text, calls, stopReason, usage }, { body }, send) {
    const chunk = { id: 'chatcmpl-scripted', object: 'chat.completion.chunk', created: 0, model: body.model };
    const emit = (delta: object, finishReason: string | null = null): void =>
      send({ ...chunk, choices: [{ index: 0, delta, finish_reason: finishReason }] });
    emit({ role: 'assistant', content: null, reasoning_content: HIDDEN_REASONING });
    for (const content of halves(text)) emit({ content });
    for (const [index, { id, name, input }] of calls.entries()) {
      emit({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] });
      for (const half of halves(JSON.stringify(input)))
        emit({ tool_calls: [{ index, function: { arguments: half } }] });
    }
    return () => {
      emit({}, FINISH_REASONS[stopReason] ?? stopReason);
      const input = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
      const counts = {
        prompt_tokens: input,
        prompt_tokens_details: { cached_tokens: usage.cache_read_input_tokens },
        completion_tokens: usage.output_tokens,
        total_tokens: input + usage.output_tokens,
      };
      send({ ...chunk, choices: [], usage: counts });
      send('[DONE]');
    };
  },
};

function checkCalls(messages: Message[]): void {
  let unanswered = new Set<string>();
  for (const [at, message] of messages.entries()) {
    if (message.role === 'tool') {
      assertRule(
        unanswered.delete(message.tool_call_id),
        `messages.${at}: a tool message must answer a call before it`,
      );
      continue;
    }
    assertRule(unanswered.size === 0, `messages.${at}: every tool call must be followed by its tool message`);
    unanswered = new Set(callIdsOf(message));
  }
  assertRule(messages.at(-1)?.role !== 'assistant' && unanswered.size === 0, 'The last reply has no whole answer');
}

function partOf(message: Message): Part {
  const text = textOf(message);
  if (message.role === 'assistant') return { kind: 'reply', text, callIds: callIdsOf(message) };
  if (message.role !== 'tool') return { kind: 'user', text };
  return { kind: 'result', callId: message.tool_call_id, text, isError: text.startsWith('Error: ') };
}

function callIdsOf(message: Message): string[] {
  return message.role === 'assistant' ? (message.tool_calls?.map(({ id }) => id) ?? []) : [];
}

function textOf({ content }: Message): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
}
