// The model behind a host. The test plays its main agent one request at a time, and scripts play the roles.
import { EventEmitter, on, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { apiOf } from './apis.ts';
import { Players } from './players.ts';

export async function startHostModel(host) {
  const arrivals = new EventEmitter();
  const requests = on(arrivals, 'request');
  const players = new Players(host);
  /** Every request that had tools, with the size of its reply. */
  const log = [];
  let replies = 0;
  let lastWords: string | undefined;
  let refusal = { error: undefined, times: 0 };

  const server = createServer(async (request, response) => {
    const api = apiOf(new URL(request.url, 'http://host').pathname);
    if (!api) return response.writeHead(404).end();
    const body = await json(request);
    const tools = api.tools(body);
    const reply = (text, call?) => {
      const calls = [call ?? []].flat().map(({ name, input }) => name + JSON.stringify(input));
      const outputBytes = Buffer.byteLength(text + calls.join(''));
      if (tools.length) log.push({ body, outputBytes, at: Date.now() });
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const events = api.events(`${++replies}`, text, call);
      const lines = events.map(
        (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
      );
      response.end(lines.join(''));
    };
    // A request without tools is one that the host makes for itself, such as naming the conversation.
    if (!tools.length) return reply('Hubo');
    if (refusal.times > 0) {
      refusal.times -= 1;
      const { error } = refusal;
      const headers = { 'content-type': 'application/json', 'x-should-retry': 'false', 'retry-after': '1' };
      return response.writeHead(error.code, headers).end(JSON.stringify({ type: 'error', error }));
    }
    const turns = api.turns(body);
    const result = turns.findLast(({ kind }) => kind === 'result')?.text;
    const asked = { prompt: JSON.stringify(body), tools, turns, result, reply };
    if (players.answer(asked)) return;
    if (lastWords) reply(lastWords);
    else arrivals.emit('request', asked);
  });
  // A busy host would find too late that an idle connection has been closed, and send its request again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    players,
    log,
    nextRequest: async () => (await requests.next()).value[0],
    /** Gives every further request of the main agent this reply, or with none leaves them to the test again. */
    afterwards(text?: string) {
      lastWords = text;
    },
    /** Answers this many requests with the error. */
    refuse(error, times = Number.POSITIVE_INFINITY) {
      refusal = { error, times };
    },
    stop: () => server.close().closeAllConnections(),
  };
}
