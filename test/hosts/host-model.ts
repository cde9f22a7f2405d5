// The model behind a host, played by the test one request at a time. It speaks the Messages and Responses APIs.
import { EventEmitter, on, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export async function startHostModel() {
  const arrivals = new EventEmitter();
  const requests = on(arrivals, 'request');
  let replies = 0;

  const server = createServer(async (request, response) => {
    const api = APIS[new URL(request.url, 'http://host').pathname];
    if (!api) return response.writeHead(404).end();
    const body = await json(request);
    const reply = (text, call) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const events = api.events(`${++replies}`, text, call);
      response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
    };
    // A request without tools is one that the host makes for itself, such as naming the conversation.
    if (!body.tools?.length) return reply('Hubo');
    arrivals.emit('request', { prompt: JSON.stringify(body), result: api.lastResult(body), reply });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    nextRequest: async () => (await requests.next()).value[0],
    stop: () => server.close().closeAllConnections(),
  };
}

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : content);

const APIS = {
  '/v1/messages': {
    lastResult: ({ messages }) =>
      textOf(messages.flatMap(({ content }) => content).findLast(({ type }) => type === 'tool_result')?.content),
    events(id, text, call) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const [content_block, delta] = call
        ? [
            { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ];
      const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage };
      return [
        { type: 'message_start', message },
        { type: 'content_block_start', index: 0, content_block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      ];
    },
  },
  '/v1/responses': {
    lastResult: ({ input }) => textOf(input.findLast(({ type }) => type === 'function_call_output')?.output),
    events(id, text, call) {
      let item = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
      if (call) {
        const { name, namespace, input } = call;
        item =
          name === 'tool_search'
            ? { type: 'tool_search_call', call_id: `call_${id}`, execution: 'client', arguments: input }
            : { type: 'function_call', call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(input) };
      }
      return [
        { type: 'response.created', response: { id: `resp_${id}` } },
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id: `resp_${id}` } },
      ];
    },
  },
};
