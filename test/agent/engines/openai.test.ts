import { expect, test } from 'vitest';
import { TooLong } from '../../../agent/engines/engine.ts';
import { ask, engineAt, rawServer, resultOf, streams, user } from './support.ts';

const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const whole = (id, path, more) => ({ id, function: { name: 'read', arguments: JSON.stringify({ path }) }, ...more });

async function serving(...chunks) {
  const server = await rawServer(streams(chunks));
  return { server, engine: engineAt('openai', server.url, { maxOutputTokens: 99 }) };
}

test('calls with no index and a plain stop are still separate calls', async () => {
  const { engine } = await serving(chunk({ tool_calls: [whole('a', 'one'), whole('b', 'two')] }, 'stop'));
  expect((await ask(engine)).message.calls.map(({ input }) => input.path)).toEqual(['one', 'two']);
});

test('ids that are missing or used before are replaced', async () => {
  const calls = [whole('call_0', 'one', { index: 0 }), whole(undefined, 'two', { index: 1 })];
  const { engine } = await serving(chunk({ tool_calls: calls }, 'tool_calls'));
  const first = (await ask(engine)).message;
  const second = (await ask(engine, [user('Hello.'), first, ...first.calls.map((call) => resultOf(call))])).message;
  expect(new Set([...first.calls, ...second.calls].map(({ id }) => id)).size).toBe(4);
});

test("a call's signature goes back to the server, with the output limit", async () => {
  const signed = whole('a', 'one', { extra_content: { google: { thought_signature: 'signed' } } });
  const { engine, server } = await serving(chunk({ tool_calls: [signed] }, 'tool_calls'));
  const { message } = await ask(engine);
  await ask(engine, [user('Hello.'), message, resultOf(message.calls[0])]);
  const { messages, max_tokens } = JSON.parse(server.requests[1].body);
  expect([messages[2].tool_calls, max_tokens]).toEqual([[{ ...signed, type: 'function' }], 99]);
});

test('reasoning that is left in the text is not visible text', async () => {
  const { engine } = await serving(
    chunk({ content: '<think>\nsecret' }),
    chunk({ content: '</think>\n\nHello.' }, 'stop'),
  );
  expect((await ask(engine)).message.text).toBe('Hello.');
});

test('a reply with no usage still costs something', async () => {
  const { engine } = await serving(chunk({ content: 'Hello.' }, 'stop'));
  expect(Math.min(...Object.values((await ask(engine)).usage))).toBeGreaterThan(0);
});

test('a refusal in its own field blocks the session', async () => {
  const { engine } = await serving(chunk({ refusal: 'No.' }, 'stop'));
  expect((await ask(engine)).stop).toBe('blocked');
});

test('an error inside a stream is classified by the status in its code', async () => {
  const { engine } = await serving({ error: { code: 400, message: "This model's maximum context length is 4096" } });
  await expect(ask(engine)).rejects.toBeInstanceOf(TooLong);
});
