// The requests that the Messages API answers with a 400, as far as text, images and client tools go.
// Betas, strict tools and system messages are refused outright, since Hubo sends none.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { assertRule, HIDDEN_REASONING } from './dialect.ts';
import { toolName, toolSchema } from './tool-rules.ts';

const lifetime = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() });
const cacheable = { cache_control: lifetime.optional() };
const callId = z.string().regex(/^[\w-]+$/);
const text = z.strictObject({ type: z.literal('text'), text: z.string().regex(/\S/, 'is blank'), ...cacheable });
const image = z.strictObject({
  type: z.literal('image'),
  source: z.strictObject({
    type: z.literal('base64'),
    media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
    data: z.string().max(5 * 1024 * 1024),
  }),
  ...cacheable,
});
const toolUse = z.strictObject({
  type: z.literal('tool_use'),
  id: callId,
  name: z.string().min(1),
  input: z.record(z.string(), z.unknown()),
  caller: z.object({ type: z.string() }).optional(),
  ...cacheable,
});
const toolResult = z.strictObject({
  type: z.literal('tool_result'),
  tool_use_id: callId,
  content: z.union([z.string(), z.array(z.discriminatedUnion('type', [text, image]))]),
  is_error: z.boolean().optional(),
  ...cacheable,
});
const thinking = z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() });
const userBlocks = z.array(z.discriminatedUnion('type', [text, image, toolResult])).min(1);
const assistantBlocks = z.array(z.discriminatedUnion('type', [text, toolUse, thinking])).min(1);
const message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('user'), content: userBlocks }),
  z.strictObject({ role: z.literal('assistant'), content: assistantBlocks }),
]);

export const messagesBody = z.strictObject({
  model: z.string().min(1),
  max_tokens: z.int().min(0).max(128_000),
  stream: z.literal(true),
  system: z.array(text),
  messages: z.array(message).min(1).max(100_000),
  tools: z
    .array(z.strictObject({ name: toolName, description: z.string(), input_schema: toolSchema, ...cacheable }))
    .optional(),
  tool_choice: z.strictObject({ type: z.enum(['auto', 'none']) }).optional(),
  thinking: z.strictObject({ type: z.literal('adaptive'), display: z.string().optional() }).optional(),
  output_config: z.strictObject({ effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']) }).optional(),
  ...cacheable,
});
type Body = z.infer<typeof messagesBody>;
type Message = z.infer<typeof message>;
export type Block = Message['content'][number];

/** Gives the signature for the next reply's thinking. */
export function checkConversation(body: Body): string {
  const { messages, tools = [] } = body;
  assertRule(new Set(tools.map(({ name }) => name)).size === tools.length, 'tools: Tool names must be unique');
  assertRule(messages[0]?.role === 'user', 'messages.0: The first message must be from the user');
  assertRule(messages.at(-1)?.role === 'user', 'This model does not support assistant message prefill');
  checkCalls(messages);
  checkBreakpoints(body);
  return checkThinking(body);
}

function checkCalls(messages: Message[]): void {
  const used = new Set<string>();
  let unanswered = new Set<string>();
  for (const [at, { content }] of messages.entries()) {
    const calls = new Set<string>();
    for (const block of content) {
      if (block.type === 'tool_result') {
        assertRule(
          unanswered.delete(block.tool_use_id),
          `messages.${at}: unexpected \`tool_use_id\` in a \`tool_result\``,
        );
        const isText = typeof block.content === 'string' || block.content.every(({ type }) => type === 'text');
        assertRule(
          !block.is_error || (isText && block.content.length),
          `messages.${at}: an error result needs text alone`,
        );
        continue;
      }
      assertRule(unanswered.size === 0, `messages.${at}: every \`tool_result\` must come before any other block`);
      if (block.type !== 'tool_use') continue;
      assertRule(!used.has(block.id), `messages.${at}: \`tool_use\` ids must be unique`);
      used.add(block.id);
      calls.add(block.id);
    }
    assertRule(unanswered.size === 0, `messages.${at}: \`tool_use\` ids were found without \`tool_result\` blocks`);
    unanswered = calls;
  }
}

function checkBreakpoints(body: Body): void {
  const blocks = [...(body.tools ?? []), ...body.system, ...body.messages.flatMap<Block>(({ content }) => content)];
  const lifetimeOf = (holder: object): string[] =>
    'cache_control' in holder ? [(holder.cache_control as z.infer<typeof lifetime>).ttl ?? '5m'] : [];
  const lifetimes = [...blocks, body].flatMap(lifetimeOf);
  assertRule(lifetimes.length <= 4, 'A maximum of 4 blocks with cache_control may be provided');
  assertRule(!lifetimes.join().includes('5m,1h'), 'A 1h cache_control block must not come after a 5m one');
  const atEnd = new Set([...blocks.slice(-1), body].flatMap(lifetimeOf));
  assertRule(atEnd.size < 2, "The top-level cache_control differs from the last block's");
}

function checkThinking({ tools, system, messages }: Body): string {
  const before = createHash('sha256').update(comparable([tools, system]));
  for (const [at, { role, content }] of messages.entries()) {
    assertRule(content.at(-1)?.type !== 'thinking', `messages.${at}: The final block cannot be \`thinking\``);
    for (const block of content) {
      if (block.type !== 'thinking') continue;
      const isBound = block.signature === before.copy().digest('base64');
      assertRule(isBound, `messages.${at}: The block is bound to a different conversation`);
      assertRule(block.thinking === HIDDEN_REASONING, `messages.${at}: \`thinking\` blocks cannot be modified`);
    }
    before.update(comparable([role, content]));
  }
  return before.digest('base64');
}

/** Stricter than the real API in one way: the order of keys counts, because the prompt cache depends on it. */
function comparable(value: unknown): string {
  return JSON.stringify(value, (name, inner) => (name === 'cache_control' ? undefined : inner));
}
