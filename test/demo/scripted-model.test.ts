import { expect, test } from 'vitest';
import { TooLong } from '../../agent/engines/engine.ts';
import { held, read, say } from '../../demo/replies.ts';
import { ask, resultOf, scripted, user } from '../agent/engines/support.ts';

const text = (words, more) => ({ type: 'text', text: words, ...more });
const cached = (ttl) => text('Cached.', { cache_control: { type: 'ephemeral', ttl } });
const schema = (more) => (body) => Object.assign(body.tools[0].input_schema, more);

test.each([
  ['a lone surrogate', (body) => body.messages[2].content.push(text('\ud83d')), /surrogate/],
  ['a sampling parameter', (body) => Object.assign(body, { temperature: 0 }), /temperature/],
  ['a forced tool', (body) => Object.assign(body, { tool_choice: { type: 'any' } }), /tool_choice/],
  ['a prefill', (body) => body.messages.pop(), /prefill/],
  ['blank text', (body) => body.messages[2].content.push(text(' ')), /blank/],
  ['an unanswered call', (body) => body.messages[2].content.splice(0, 1, text('No.')), /tool_result/],
  ['text before a result', (body) => body.messages[2].content.unshift(text('First.')), /before any other/],
  ['two results for one call', (body) => body.messages[2].content.push(body.messages[2].content[0]), /unexpected/],
  ['an empty error', (body) => Object.assign(body.messages[2].content[0], { is_error: true, content: '' }), /error/],
  ['a union at the root of a schema', schema({ anyOf: [] }), /anyOf/],
  ['an unknown keyword', schema({ properties: { path: { nullable: true } } }), /nullable/],
  ['an open-ended pattern', schema({ properties: { path: { pattern: '\\S' } } }), /Pattern must/],
  ['a dangling reference', schema({ properties: { path: { $ref: '#/$defs/path' } } }), /nowhere/],
  ['a changed system prompt', (body) => body.system.push(text('More.')), /different conversation/],
  ['a changed message', (body) => body.messages[0].content.push(text('More.')), /different conversation/],
  ['changed thinking', (body) => Object.assign(body.messages[1].content[0], { thinking: '' }), /modified/],
  ['five breakpoints', (body) => body.messages[2].content.push(...['1h', '1h', '1h'].map(cached)), /maximum of 4/],
  ['a long lifetime after a short one', (body) => body.messages[2].content.push(cached('5m'), cached('1h')), /1h/],
])('a request with %s is refused and recorded', async (_, spoil, rule) => {
  const { engine, model, script, task } = await scripted('anthropic', [read('a.txt'), say('Done.')]);
  const { message } = await ask(engine, [task]);
  await ask(engine, [task, message, resultOf(message.calls[0])]);
  const body = structuredClone(script.requests[1].prompt.body);
  spoil(body);
  const headers = { authorization: `Bearer ${model.key}`, 'anthropic-version': '2026-10-21' };
  const { status } = await fetch(`${model.url}/v1/messages`, { method: 'POST', headers, body: JSON.stringify(body) });
  expect([status, model.problems]).toEqual([400, [expect.stringMatching(rule)]]);
});

test('a summary uses up no step, and a new segment goes on from the last reply', async () => {
  const options = { worker: (index) => read(`file ${index}`), summary: 'So far, so good.', keepPrompts: false };
  const { engine, script, task } = await scripted('anthropic', options);
  const { message } = await ask(engine, [task]);
  const result = resultOf(message.calls[0]);
  const summary = await ask(engine, [task, message, result, user('Your context is nearly full. Sum up.')]);
  const next = await ask(engine, [task, { ...message, native: undefined }, result]);
  expect([summary.message.text, next.message.calls[0].input.path]).toEqual(['So far, so good.', 'file 1']);
  expect(script.answered('worker')).toEqual([0, 1]);
  expect(script.requests.map(({ prompt }) => Boolean(prompt))).toEqual([false, false, true]);
});

test('usage follows the size of a request, up to the context limit', async () => {
  const { engine, model, task } = await scripted('anthropic', { worker: [say('Fine.')], contextTokens: 2000 });
  expect((await ask(engine, [task, user('x'.repeat(4000))])).usage.inputTokens).toBeGreaterThan(1000);
  await expect(ask(engine, [task, user('x'.repeat(8000))])).rejects.toBeInstanceOf(TooLong);
  expect(model.problems).toEqual([]);
});

test('delegates find their scripts by their tasks, and the newest tag wins', async () => {
  const { engine, model, task } = await scripted('openai', { delegate: [say('Old.')] });
  const script = model.script({ delegates: { left: [say('Left.')], right: [say('Right.')] } });
  const { message } = await ask(engine, [task, user(`Look right. ${script.tag}`)], { system: 'Hubo role: delegate' });
  expect(message.text).toContain('Right.');
  expect([script.answered('left'), script.answered('right')]).toEqual([[], [0]]);
});

test('a held reply is answered only once it is released', async () => {
  const reply = held(say('Now.'));
  const { engine, script, task } = await scripted('anthropic', [reply]);
  const pending = ask(engine, [task]);
  await reply.asked;
  expect(script.answered('worker')).toEqual([]);
  reply.release();
  await pending;
  expect(script.answered('worker')).toEqual([0]);
});

test('a call past the end of a script is a problem that quotes what the role was told', async () => {
  const { engine, model, task } = await scripted('anthropic', []);
  await expect(ask(engine, [task])).rejects.toThrow();
  expect(model.problems).toEqual([expect.stringMatching(/worker's script has no reply 0.*Do it/)]);
});
