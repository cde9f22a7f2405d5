// Variables, services and the operator's settings, through a whole session.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bash, call, clear, report, write } from '../../demo/replies.ts';
import { serve, sleeper } from '../sandbox/harness.ts';
import { makeRepo, put, scratch } from '../support/repo.ts';
import { until } from '../support/service.ts';
import { useHubo } from '../support/sessions.ts';

const hubo = useHubo();

const get = (port) => `node -e "require('http').get('http://localhost:${port}', (got) => got.pipe(process.stdout))"`;
const server = (word) => `let count = 0;
require('http').createServer((_, out) => {
  require('fs').appendFileSync('access.log', 'x');
  out.end('${word} ' + count++);
}).listen(4100);\n`;
const web = { command: 'node server.js', ready: get(4100) };
const ask = () => report({ question: { text: 'What now?' } });
const change = () => write('a.txt', 'two\n');

function writeConfig(text: string): void {
  const file = join(hubo.service.home, 'config.json');
  writeFileSync(file, text);
  onTestFinished(() => rmSync(file, { force: true }));
}

test('variables can be amended, a follow-up inherits them, and no secret one is ever shown', async () => {
  const [first, second] = ['correct-horse', 'battery-staple'];
  const run = await hubo.begin(
    {
      worker: [
        bash('echo $API_TOKEN | tee a.txt'),
        ask(),
        bash('cat a.txt; echo $API_TOKEN $MODE'),
        report({ summary: `Saw ${second}.` }),
      ],
      reviewer: [clear()],
    },
    { env: { API_TOKEN: first }, setup: ['test -n "$API_TOKEN"'], checks: ['echo $API_TOKEN'] },
  );
  await run.decide(await run.waits('question'), {
    text: 'Go on.',
    amend: { env: { API_TOKEN: second, PIN_KEY: '1234', MODE: 'new' } },
  });
  const session = await run.agreed();
  const marker = '[REDACTED: the variable API_TOKEN]';
  expect(run.result('worker', 2).text).toBe(`${marker}\n${marker} new\n[exit 0]`);
  expect(run.delivered()).toBe(first);
  const read = (part) => hubo.service.http('GET', `/sessions/${run.id}/${part}`).then((answer) => answer.text());
  const shown = [
    JSON.stringify(session),
    await read('transcript'),
    await read('events'),
    run.heard('reviewer'),
    hubo.service.log(),
  ].join();
  for (const secret of [first, second, '"1234']) expect(shown).not.toContain(secret);
  expect(run.heard('reviewer')).toContain('Variables set: API_TOKEN PIN_KEY MODE');

  const next = await hubo.begin({ worker: [bash('cat a.txt; echo $MODE'), ask()] }, { from: run.id, repo: run.repo });
  await next.waits('question');
  expect(next.result('worker', 0).text).toBe(`${marker}\nnew\n[exit 0]`);
});

test('a turn has its services once, checks get fresh ones on their own tree, and what they write is not delivered', async () => {
  const repo = makeRepo({ 'server.js': server('old'), 'hubo.json': JSON.stringify({ services: [web] }) });
  const run = await hubo.begin(
    {
      worker: [
        bash(get(4100)),
        write('server.js', 'throw new Error("broken")\n'),
        bash(get(4100)),
        report(),
        bash('echo mending'),
        write('server.js', server('new')),
        bash(get(4100)),
        report({ responses: [{ id: 'H1', disposition: 'FIXED', evidence: 'It starts.' }] }),
      ],
      reviewer: [bash(get(4100)), clear()],
    },
    { repo, checks: [get(4100)] },
  );
  const { checks, result } = await run.agreed();
  expect([0, 2, 4, 6].map((step) => run.result('worker', step).text)).toEqual([
    'old 1\n[exit 0]',
    'old 2\n[exit 0]',
    expect.stringMatching(/no services.*Error: broken.*mending/s),
    'new 1\n[exit 0]',
  ]);
  expect(checks.map(({ output }) => output)).toEqual([expect.stringContaining('Error: broken'), 'new 1']);
  expect([run.result('reviewer', 0).text, result.files]).toEqual(['new 1\n[exit 0]', ['server.js']]);
  expect(run.heard('worker', 0)).toContain('1. node server.js');
});

test('a service that does not start blocks before any call, and services end when the session waits or is cancelled', async () => {
  const child = sleeper();
  const run = await hubo.begin(
    { worker: [bash('true'), ask(), bash('sleep 60')] },
    { services: [{ command: 'echo "no room $((6 * 7))"; exit 1', ready: 'false' }] },
  );
  const blocked = await run.waits('blocked');
  expect([blocked.question, run.requests]).toEqual([expect.stringContaining('no room 42'), []]);

  await run.decide(blocked, { amend: { services: [{ command: child.command, ready: 'true' }] } });
  const question = await run.waits('question');
  await until('the service to end', () => !child.isRunning());
  await run.decide(question, { text: 'Go on.' });
  await until('the service to be back', child.isRunning);
  await hubo.service.client.cancel(run.id);
  await run.settles('cancelled');
  await until('the service to end', () => !child.isRunning());
});

test('a service that keeps swapping a folder for a link brings nothing in from outside', async () => {
  const outside = put(scratch(), { 'a.txt': 'far away\n', 'far.txt': 'far away\n' });
  const swap = `const fs = require('fs');
    process.chdir(require('path').dirname(fs.readlinkSync('.git')));
    fs.symlinkSync(${JSON.stringify(outside)}, 'link');
    const steps = [['folder', 'aside'], ['link', 'folder'], ['folder', 'link'], ['aside', 'folder']];
    for (;;) for (const [from, to] of steps) fs.renameSync(from, to);`;
  const look = [call('grep', { pattern: 'far away$', path: 'folder' }), call('glob', { pattern: '*', path: 'folder' })];
  const steps = Array.from({ length: 5 }, () => [
    ...look,
    bash('git cat-file --batch --batch-all-objects | grep -a "far away$"'),
  ]).flat();
  const run = await hubo.begin(
    { worker: [...steps, ask()] },
    {
      repo: makeRepo({ 'swap.js': swap, 'folder/a.txt': 'near\n' }),
      services: [{ command: 'node swap.js', ready: 'true' }],
    },
  );
  await run.waits('question');
  const results = steps.map((_, step) => run.result('worker', step).text).join('\n');
  expect(results).not.toMatch(/far away$|far\.txt|had died|no services/m);
});

test('services come back after a crash of Hubo', async () => {
  const [repo, child] = [makeRepo({ 'server.js': server('old') }), sleeper()];
  const run = await hubo.begin(
    { worker: [bash(get(4100)), bash(child.command), bash(get(4100)), ask()] },
    { repo, services: [web] },
  );
  await until('the command to run', child.isRunning);
  await hubo.service.kill();
  await hubo.service.start();
  await run.waits('question');
  expect([0, 2].map((step) => run.result('worker', step).text)).toEqual(Array(2).fill('old 1\n[exit 0]'));
});

test('config.json holds without a restart, also when the worker is another process, and a mistake in it is told', async () => {
  await hubo.service.kill();
  await hubo.service.start(['api', 'worker']);
  const { port } = await serve({ host: '127.0.0.1', port: 0 });
  const run = await hubo.begin({
    worker: [bash(get(port)), ask(), bash(get(port)), change(), report()],
    reviewer: [clear()],
  });
  const question = await run.waits('question');
  expect(run.result('worker', 0).text).toMatch(new RegExp(`port ${port}.*sandbox.localPorts`));

  const own = Number(hubo.service.env.HUBO_TEMPORAL_PORT);
  for (const [text, told] of [
    ['{', /config.json is not valid JSON/],
    [JSON.stringify({ sandbox: { localPorts: [own] } }), /Temporal's own/],
  ]) {
    writeConfig(text);
    await expect(run.decide(question, { text: 'Go on.' })).rejects.toThrow(told);
    await expect(hubo.service.client.start({ repo: run.repo, task: 'Any.' })).rejects.toThrow(told);
  }

  const added = { type: 'anthropic', model: 'added-model', baseUrl: hubo.model.url, apiKeyEnv: 'ANTHROPIC_API_KEY' };
  writeConfig(JSON.stringify({ sandbox: { localPorts: [port] }, engines: { added } }));
  await run.decide(question, { text: 'Go on.', amend: { engines: { challenger: 'added' } } });
  await run.agreed();
  expect(run.result('worker', 2).text).toBe('served\n[exit 0]');
  expect(run.heard('reviewer')).toContain(`localhost ports ${port}`);
});
