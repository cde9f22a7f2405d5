// The model APIs that the hosts speak: Messages, Responses and Gemini's.
//
// tools   those that a request offers
// turns   its conversation, as texts of the kinds `user`, `assistant` and `result`
// events  a reply, as a stream

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : content);

const APIS = {
  '/v1/messages': {
    tools: ({ tools = [] }) => tools.map(({ name }) => ({ name })),
    turns: ({ messages }) =>
      messages.flatMap(({ role, content }) =>
        (typeof content === 'string' ? [{ text: content }] : content).map((block) =>
          block.type === 'tool_result'
            ? { kind: 'result', text: textOf(block.content) }
            : { kind: role, text: block.text ?? '' },
        ),
      ),
    events(id, text, call) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const blocks = [
        text && [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ],
        ...[call ?? []].flat().map(({ name, input }, at) => [
          { type: 'tool_use', id: `toolu_${id}_${at}`, name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]),
      ].filter(Boolean);
      const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
      return [
        { type: 'message_start', message },
        ...blocks.flatMap(([content_block, delta], index) => [
          { type: 'content_block_start', index, content_block },
          { type: 'content_block_delta', index, delta },
          { type: 'content_block_stop', index },
        ]),
        { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      ];
    },
  },
  '/v1/responses': {
    tools: ({ tools = [], input }) =>
      [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(
        (tool) => tool.tools?.map(({ name }) => ({ namespace: tool.name, name })) ?? { name: tool.name ?? tool.type },
      ),
    turns: ({ input }) =>
      input.map(({ type, role = 'assistant', content, output }) =>
        /_output$/.test(type)
          ? { kind: 'result', text: textOf(output) ?? '' }
          : { kind: role, text: textOf(content) ?? '' },
      ),
    events(id, text, call) {
      let item = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
      if (call) {
        const { name, namespace, input } = call;
        item =
          name === 'tool_search'
            ? { type: 'tool_search_call', call_id: `call_${id}`, execution: 'client', arguments: input }
            : { type: 'function_call', call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(input) };
        if (typeof input === 'string') item = { type: 'custom_tool_call', call_id: `call_${id}`, name, input };
      }
      return [
        { type: 'response.created', response: { id: `resp_${id}` } },
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id: `resp_${id}` } },
      ];
    },
  },
  ':streamGenerateContent': {
    tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
    turns: ({ contents }) =>
      contents.flatMap(({ role, parts }) =>
        parts.map(({ text = '', functionResponse }) =>
          functionResponse
            ? { kind: 'result', text: Object.values(functionResponse.response).join('\n') }
            : { kind: role === 'model' ? 'assistant' : role, text },
        ),
      ),
    events(_, text, call) {
      const parts = [call ? { functionCall: { name: call.name, args: call.input } } : { text }];
      return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }];
    },
  },
};

/** Each has the fields of all three APIs' errors. */
export const REFUSALS = {
  login: { code: 401, type: 'authentication_error', status: 'UNAUTHENTICATED', message: 'The token has expired.' },
  limit: { code: 429, type: 'usage_limit_reached', status: 'RESOURCE_EXHAUSTED', message: 'Try again later.' },
};

export const apiOf = (path: string) => Object.entries(APIS).find(([ending]) => path.endsWith(ending))?.[1];
