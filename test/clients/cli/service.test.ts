import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { clear, report, write } from '../../../demo/replies.ts';
import { startScriptedModel } from '../../../demo/scripted-model.ts';
import { makeRepo, put } from '../../support/repo.ts';
import { freePort, Service } from '../../support/service.ts';
import { hubo, shell } from './hubo.ts';

/** A home and ports with nothing running, and no token but the one that the service makes. */
async function unstarted(options = {}) {
  const service = await Service.create({ ...options, env: { HUBO_TOKEN: '' } });
  const { env } = service;
  onTestFinished(async () => {
    await hubo(['stop'], { env });
    await service.stop();
  });
  return { service, env, home: service.home };
}

async function listening(port, handler) {
  const server = createServer(handler).listen(Number(port), '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
}

const answers = (url) => fetch(url).then(Boolean, () => false);

test('two commands at once start one service, and stop leaves nothing of it', async () => {
  const { service, env, home } = await unstarted();
  const lists = await Promise.all([hubo(['list'], { env }), hubo(['list'], { env })]);
  expect(
    lists.map(({ exitCode }) => exitCode),
    lists[0].stderr + lists[1].stderr,
  ).toEqual([0, 0]);
  expect((await hubo(['doctor'], { env })).stdout).toContain(`running at ${service.url}`);
  const second = await hubo(['serve'], { env });
  expect([second.exitCode, second.stderr]).toEqual([4, expect.stringContaining('already running')]);

  expect((await hubo(['stop'], { env })).exitCode).toBe(0);
  expect([await answers(service.url), await answers(service.temporalUrl)]).toEqual([false, false]);
  expect(readdirSync(join(home, 'pids'))).toEqual([]);
  expect(await hubo(['stop'], { env })).toMatchObject({ exitCode: 0, stderr: 'Hubo is not running.\n' });
});

test('a session without a key prints the one command that fixes it', async () => {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { env } = await unstarted({ model: { url: model.url } });
  const { tag } = model.script({ worker: [write('a.txt', 'two\n'), report()], reviewer: [clear()] });
  const blocked = await hubo(['run', tag], { env, cwd: makeRepo() });
  expect(blocked.exitCode).toBe(3);

  const mend = (stderr, key) => shell(/hubo stop && .*/.exec(stderr)[0].replace('…', key), { env });
  const refused = await mend(blocked.stderr, 'mistyped');
  expect(refused.exitCode).toBe(3);
  expect((await mend(refused.stderr, model.key)).exitCode).toBe(0);
});

test('stop does not signal a process that has taken over the pid of a crashed service', async () => {
  const { service, env, home } = await unstarted();
  await service.start();
  await service.kill();
  const bystander = execa('sleep', ['60'], { reject: false });
  onTestFinished(() => void bystander.kill());
  const record = join(home, 'pids', readdirSync(join(home, 'pids'))[0]);
  writeFileSync(record, JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), pid: bystander.pid }));

  expect((await hubo(['stop'], { env })).stderr).toBe('Hubo is not running.\n');
  expect([bystander.signalCode, existsSync(record)]).toEqual([null, false]);
});

test("a service that cannot start gives its reason in the command's own error", async () => {
  const { env, home } = await unstarted();
  put(home, { 'config.json': '{"engnes": {}}' });
  const { exitCode, stderr } = await hubo(['list'], { env });
  expect([exitCode, stderr]).toEqual([4, expect.stringMatching(/did not start:\n.*config\.json.*engnes/)]);
});

test('another program on the port is named, gets no token, and leaves no Temporal running', async () => {
  const { service, env } = await unstarted();
  const tokens = [];
  await listening(env.HUBO_PORT, (request, response) => {
    tokens.push(request.headers.authorization);
    response.writeHead(404).end('Not here');
  });
  expect((await hubo(['list'], { env: { ...env, HUBO_TOKEN: 'secret' } })).stderr).toContain('other than Hubo');
  expect(tokens).toEqual([undefined]);

  const serve = await hubo(['serve'], { env });
  expect([serve.exitCode, serve.stderr]).toEqual([4, expect.stringContaining(`Port ${env.HUBO_PORT} is in use`)]);
  expect(await answers(service.temporalUrl)).toBe(false);
});

test('nothing is started in place of a service elsewhere, or for a wrong call', async () => {
  const { env, home } = await unstarted();
  const elsewhere = await hubo(['list'], { env: { ...env, HUBO_URL: `http://127.0.0.1:${await freePort()}` } });
  expect([elsewhere.exitCode, elsewhere.stderr]).toEqual([4, expect.stringContaining('does not answer')]);
  for (const args of [
    [],
    ['rnu'],
    ['run'],
    ['run', 'a', 'b'],
    ['run', 'a', '--usd', '0'],
    ['review', '--json', '--sarif'],
  ]) {
    expect((await hubo(args, { env })).exitCode, args.join(' ')).toBe(2);
  }
  expect(readdirSync(home)).toEqual([]);
});

test('every command has help with an example of itself', async () => {
  const { env } = await unstarted();
  const commands = (await hubo(['--help'], { env })).stdout.match(/(?<=^ {2})(?!help)[a-z]+/gm);
  expect(commands).toEqual(expect.arrayContaining(['run', 'decide', 'mcp']));
  for (const command of commands) {
    expect((await hubo([command, '--help'], { env })).stdout).toMatch(new RegExp(`^ {2}\\$ .*hubo ${command}`, 'm'));
  }
});
