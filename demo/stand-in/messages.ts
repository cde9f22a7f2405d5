// The stand-in's Messages API.
import {
  type Answer,
  assertRule,
  type Dialect,
  HIDDEN_REASONING,
  halves,
  type Part,
  parseBody,
  sizes,
} from './dialect.ts';
import { type Block, checkConversation, messagesBody } from './messages-rules.ts';

export const messagesDialect: Dialect = {
  parse(source, headers) {
    assertRule(headers['anthropic-version'], 'anthropic-version: header is required');
    assertRule(!headers['anthropic-beta'], 'Unexpected value(s) for the `anthropic-beta` header');
    const body = parseBody(source, messagesBody);
    return {
      body,
      signature: checkConversation(body),
      system: textOf(body.system),
      tools: body.tools?.map(({ name }) => name) ?? [],
      opening: textOf(body.messages[0]?.content ?? []),
      parts: body.messages.flatMap(({ role, content }) => (role === 'user' ? userParts(content) : replyPart(content))),
      ...sizes(source, body.messages),
    };
  },

  stream(answer, { body, signature = '' }, send) {
    const emit = (type: string, fields?: object): void => send({ type, ...fields }, type);
    const { usage, stopReason } = answer;
    const message = { id: 'msg_scripted', type: 'message', role: 'assistant', model: body.model, content: [] };
    emit('message_start', { message: { ...message, stop_reason: null, usage: { ...usage, output_tokens: 1 } } });
    for (const [index, { start, deltas }] of streamedBlocks(answer, signature).entries()) {
      emit('content_block_start', { index, content_block: start });
      for (const delta of deltas) emit('content_block_delta', { index, delta });
      emit('content_block_stop', { index });
    }
    return () => {
      emit('message_delta', { delta: { stop_reason: stopReason, stop_sequence: null, stop_details: null }, usage });
      emit('message_stop');
    };
  },
};

function textOf(content: string | Block[]): string {
  if (typeof content === 'string') return content;
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}

function userParts(content: Block[]): Part[] {
  return content.flatMap((block): Part | [] => {
    if (block.type === 'text') return { kind: 'user', text: block.text };
    if (block.type !== 'tool_result') return [];
    return { kind: 'result', callId: block.tool_use_id, text: textOf(block.content), isError: block.is_error ?? false };
  });
}

function replyPart(content: Block[]): Part {
  const callIds = content.flatMap((block) => (block.type === 'tool_use' ? block.id : []));
  return { kind: 'reply', text: textOf(content), callIds };
}

function streamedBlocks({ text, calls }: Answer, signature: string): { start: object; deltas: object[] }[] {
  const thought = {
    start: { type: 'thinking', thinking: '', signature: '' },
    deltas: [
      { type: 'thinking_delta', thinking: HIDDEN_REASONING },
      { type: 'signature_delta', signature },
    ],
  };
  const said = {
    start: { type: 'text', text: '' },
    deltas: halves(text).map((half) => ({ type: 'text_delta', text: half })),
  };
  const uses = calls.map(({ id, name, input }) => ({
    start: { type: 'tool_use', id, name, input: {}, caller: { type: 'direct' } },
    deltas: halves(JSON.stringify(input)).map((half) => ({ type: 'input_json_delta', partial_json: half })),
  }));
  return [thought, ...(text ? [said] : []), ...uses];
}
