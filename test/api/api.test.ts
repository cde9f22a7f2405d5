import { statSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { freePort } from '../../demo/free-port.ts';
import { bash, clear, report, write } from '../../demo/replies.ts';
import { makeRepo, scratch } from '../support/repo.ts';
import { until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';
import { withTemporal } from '../support/temporal.ts';

const hubo = useHubo({ config: { limits: { eventStreams: 2 } } });
const http = (...call) => hubo.service.http(...call);
const quick = () => ({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
const asking = () => ({ worker: [report({ question: { text: 'Which?' } }), report()], reviewer: [clear()] });

async function problemOf(answer) {
  const response = await answer;
  expect(response.headers.get('content-type')).toContain('application/problem+json');
  const { status, code, detail } = await response.json();
  return `${status} ${code}: ${detail}`;
}

test.each([
  [{ repo: '/r' }, /^400 .*task/],
  [{ task: 'x' }, /^400 .*repo/],
  [{ repo: 'r', task: 'x' }, /^400 .*repo/],
  [{ repo: '/r', task: 'x', cheks: [] }, /^400 .*cheks/],
  [{ repo: '/r', task: 'x', budget: { usd: -1 } }, /^400 .*budget\.usd/],
  [{ repo: '/r', task: 'x', target: { text: 'x' } }, /^400 .*target/],
  [{ repo: '/r', mode: 'review', protect: [] }, /^400 .*protect/],
  [{ repo: '/r', task: 'x', engines: { author: 'constructor' } }, /^400 .*constructor/],
  [{ from: 'abc' }, /^400 .*from/],
  ['{"task":', /^400 invalid_json/],
  [JSON.stringify({ task: 'x'.repeat(1_100_000) }), /^413 /],
])('a wrong request names its cause (%#)', async (body, cause) => {
  expect(await problemOf(http('POST', '/sessions', body))).toMatch(cause);
});

test('a body with a BOM, CRLF and the wrong content type is read like a clean one', async () => {
  const body = `\ufeff${JSON.stringify({ repo: scratch(), task: 'x' }, null, 1).replaceAll('\n', '\r\n')}\r\n\r\n`;
  const { id } = await (
    await http('POST', '/sessions', body, { 'content-type': 'application/x-www-form-urlencoded' })
  ).json();
  expect((await hubo.service.client.get(id, 30)).failure.code).toBe('not_a_repository');
});

test('every documented route about sessions needs the token, and the home is private', async () => {
  const { paths } = await (await fetch(`${hubo.service.url}/openapi.json`)).json();
  const routes = Object.keys(paths).filter((path) => path.startsWith('/sessions'));
  expect(routes.length).toBeGreaterThan(10);
  for (const path of routes) {
    for (const method of Object.keys(paths[path])) {
      const answer = http(method.toUpperCase(), path, undefined, { authorization: 'Bearer wrong' });
      expect(await problemOf(answer)).toMatch(/^401 /);
    }
  }
  expect(statSync(hubo.service.home).mode & 0o777).toBe(0o700);
});

test('one key makes one session, and pages go from the newest to the end', async () => {
  const body = { repo: makeRepo(), task: hubo.model.script(quick()).tag };
  const post = (sent) => http('POST', '/sessions', sent, { 'idempotency-key': 'once' });
  const answers = await Promise.all([post(body), post({ task: body.task, repo: body.repo })]);
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 201]);
  expect(await problemOf(post({ ...body, task: 'Another.' }))).toMatch(/^422 /);

  const { id } = await hubo.service.client.get((await answers[0].json()).id, 60);
  const later = await hubo.begin(quick());
  await later.agreed();
  const first = await hubo.service.client.list({ status: 'agreed', limit: 1 });
  const second = await hubo.service.client.list({ status: 'agreed', limit: 1, cursor: first.next });
  expect([first.items[0].id, second.items[0].id, second.next]).toEqual([later.id, id, null]);
});

test('of racing decisions one wins, and only that one may be repeated', async () => {
  const run = await hubo.begin(asking());
  const { id: escalationId } = await run.waits('question');
  const decide = (text) =>
    http('POST', `/sessions/${run.id}/decision`, { escalationId, text }).then(({ status }) => status);
  const statuses = await Promise.all(['A.', 'B.', 'C.'].map(decide));
  expect(statuses.toSorted()).toEqual([200, 409, 409]);
  await run.agreed();
  expect(await Promise.all(['A.', 'B.', 'C.'].map(decide))).toEqual(statuses);
});

test('events go on after any id, and streams past the limit are refused until one closes', async () => {
  const { client } = hubo.service;
  const run = await hubo.begin(asking());
  const escalation = await run.waits('question');
  const open = () => http('GET', `/sessions/${run.id}/events`);
  const streams = [await open(), await open()];
  expect(await problemOf(open())).toMatch(/^429 .*eventStreams/);
  await run.decide(escalation, { text: 'That.' });
  const [text] = await Promise.all(streams.map((stream) => stream.text()));

  const later = [];
  for await (const { type } of client.events(run.id, '2')) later.push(type);
  expect(later).toEqual([...text.matchAll(/^event: (.*)/gm)].map(([, type]) => type).slice(2));
  expect(later.join()).toMatch(/escalation,status,decision,status,.*report,status$/);
});

test('a secret in a note, a command or a URL is in nothing that Hubo shows', async () => {
  const { client, token } = hubo.service;
  const run = await hubo.begin(
    { worker: [bash(`echo ${token}`), report({ question: { text: `Use ${token}?` } })] },
    { task: `With ${token}.`, criteria: [`Keep ${token}.`] },
  );
  await run.waits('question');
  await client.note(run.id, `It is ${token}.`);
  const payloads = await until('the question to be in the history', async () => {
    const history = await withTemporal(hubo.service, ({ workflow }) =>
      workflow.getHandle(`hubo-${run.id}`).fetchHistory(),
    );
    const results = history.events.flatMap(
      (event) => event.childWorkflowExecutionCompletedEventAttributes?.result.payloads ?? [],
    );
    return results.length && results.map(({ data }) => Buffer.from(data).toString());
  });
  const shown = [
    JSON.stringify(await client.get(run.id)),
    JSON.stringify(await client.settings(run.id)),
    await client.transcript(run.id),
    hubo.service.log(),
    ...payloads,
  ].join();
  expect([shown.includes(token), payloads.join().includes('Use [REDACTED')]).toEqual([false, true]);
});

test('a deleted session is gone from the store and from Temporal', async () => {
  const run = await hubo.begin(quick());
  await run.agreed();
  await hubo.service.client.delete(run.id);
  expect(await problemOf(http('GET', `/sessions/${run.id}/diff`))).toMatch(/^404 /);
  const query = encodeURIComponent(`WorkflowId STARTS_WITH "hubo-${run.id}"`);
  const listed = () =>
    fetch(`${hubo.service.temporalUrl}/api/v1/namespaces/default/workflows?query=${query}`).then((page) => page.json());
  await until('its workflows to be gone', async () => !(await listed()).executions?.length);
});

test('a token in a URL is not shown, and is erased once it has been used', async () => {
  const repo = `https://user:pass@127.0.0.1:${await freePort()}/app.git`;
  const { id } = await hubo.service.client.start({ repo, task: 'x' });
  expect(await hubo.service.client.get(id, 60)).toMatchObject({
    repo: repo.replace('user:pass@', ''),
    failure: { code: 'clone_failed' },
  });
  const database = new Libsql(join(hubo.service.home, 'hubo.db'));
  expect(JSON.stringify(database.prepare('select * from specs where session_id = ?').all(id))).toMatch(
    /^(?!.*user:pass).*app\.git/,
  );
  database.close();
});
