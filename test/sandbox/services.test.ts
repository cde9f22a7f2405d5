import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { put } from '../support/repo.ts';
import { serve, setUp, sleeper } from './harness.ts';

const eventually = (probe) => expect.poll(probe, { timeout: 30_000 });
const get = (port, path = '') =>
  `node -e "require('http').get('http://localhost:${port}/${path}', (got) => got.pipe(process.stdout))"`;
const SERVER = `const fs = require('fs'); let count = 0;
require('http').createServer(({ url }, out) => {
  fs.appendFileSync('access.log', url);
  if (url === '/exit') process.exit(3);
  out.end(url === '/count' ? String(++count) : fs.readFileSync('page.txt'));
}).listen(4100, '127.0.0.1');`;
const web = { command: 'node server.js', ready: get(4100) };

async function withServer(options = {}) {
  const harness = await setUp(options);
  put(harness.sandboxPaths.root, { 'server.js': SERVER, 'page.txt': 'one' });
  return { ...harness, run: (command, more = {}) => harness.run(command, { services: [web], ...more }) };
}

test('variables reach only the command, as they are, and secret ones are hidden', async () => {
  const { run } = await setUp();
  const env = { MODE: 'a b\n$HOME=', API_TOKEN: 'correct-horse', NODE_OPTIONS: '--no-such-option', BASH: '/none' };
  const { output } = await run('echo "$MODE $API_TOKEN"; tr "\\0" " " < /proc/1/environ | grep -c MODE=a', {
    env,
    registries: true,
  });
  expect(output).toBe('a b\n$HOME= [REDACTED: the variable API_TOKEN]\n0\n');
});

test("a service starts once, for its own checkout's commands, and is fresh after a stop", async () => {
  const [{ run, sandbox, sandboxPaths }, other] = [await withServer(), await setUp()];
  const count = async () => (await run(get(4100, 'count'))).output;
  expect([await count(), await count()]).toEqual(['1', '2']);
  expect((await other.run(get(4100))).output).toMatch(/port 4100.*`services`.*sandbox.localPorts/);
  await sandbox.stopServices(sandboxPaths);
  expect(await count()).toBe('1');
});

test("a service sees the checkout's edits and ignored files, and what it writes stays out of the checkout", async () => {
  const { run, sandboxPaths } = await withServer();
  await run('git init -q; echo built > .gitignore; mkdir built; echo three > built/page; printf two > page.txt');
  expect((await run(`${get(4100)}; ln -sf built/page page.txt`)).output).toBe('two');
  expect((await run(get(4100))).output).toBe('three\n');
  expect(readdirSync(sandboxPaths.root).sort()).toEqual(['.git', '.gitignore', 'built', 'page.txt', 'server.js']);
});

test('services start in order, with the variables, as no root, and may go to the background or share a socket', async () => {
  const { run } = await withServer();
  const socket = `node -e "require('net').createServer((c) => c.end(process.env.WORD + (process.getuid() > 0))).listen(process.env.TMPDIR + '/s')"`;
  const services = [
    { command: 'setsid node server.js &', ready: get(4100) },
    { command: `${get(4100)} && ${socket}`, ready: 'test -S "$TMPDIR/s"' },
  ];
  const ask = `node -e "require('net').connect(process.env.TMPDIR + '/s').pipe(process.stdout)"`;
  expect((await run(`${get(4100)}; ${ask}`, { services, env: { WORD: '-' } })).output).toBe('one-true');
});

test.each([
  [{ command: 'echo "no room"; exit 4', ready: 'echo not yet; false' }, /ended \(exit 4\).*\nno room\n.*\nnot yet/],
  [{ command: 'echo "no room"; sleep 60', ready: 'false', timeoutSeconds: 1 }, /not ready after 1 s.*\nno room/],
])('no command runs when a service does not get ready, but a role may go on without', async (service, told) => {
  const { run } = await setUp();
  const result = await run('echo ran', { services: [service] });
  expect(result).toMatchObject({ exitCode: 126, output: expect.stringMatching(told) });
  const lenient = await run('echo ran', { services: [service], mayLackServices: true });
  expect(lenient).toMatchObject({ exitCode: 0, output: expect.stringMatching(/no room.*\]\nran\n$/s) });
});

test('a service that died comes back, and so does one whose code is mended', async () => {
  const { run, sandboxPaths } = await withServer();
  await run(`${get(4100, 'exit')}; sleep 1; echo 'throw 1' > server.js`);
  expect((await run('true')).serviceFailure).toMatchObject({ ending: 'exit 1' });
  put(sandboxPaths.root, { 'server.js': SERVER });
  await run(`${get(4100, 'exit')}; sleep 1`);
  expect((await run(get(4100))).output).toMatch(/had died \(exit 3\).*\none$/);
});

test('services, with all that they start, run during a pause only while a command does', async () => {
  const [{ run, sandbox, sandboxPaths }, other] = [await setUp(), await setUp()];
  const ticks = `${sandboxPaths.root}/ticks`;
  const loop = `node -e "for (;;) require('child_process').execSync('echo >> ${ticks}; kill -CONT -1; true')"`;
  const services = [
    { command: `${process.platform === 'linux' ? 'setsid' : ''} ${loop} &`, ready: `test -e ${ticks}` },
  ];
  const count = () => statSync(ticks).size;
  const awaitTick = () => run('n=$(wc -c < ticks); until [ $(wc -c < ticks) -gt $n ]; do :; done', { services });
  const last = await sandbox.withServicesPaused(sandboxPaths, async () => {
    for (let round = 0; round < 3; round++) {
      expect(await awaitTick()).toMatchObject({ exitCode: 0, output: '' });
      const before = count();
      await sandbox.withServicesPaused(sandboxPaths, () => other.run('true'));
      await other.run('true');
      expect(count()).toBe(before);
    }
    return count();
  });
  await eventually(count).toBeGreaterThan(last);
});

// GNU's `timeout` asks for such a timer, and does without it if there is none. Not every kernel lists timers.
const COUNT_TIMERS = `timeout 60 sh -c 'until grep -q "^State:.S" /proc/$PPID/status; do :; done; grep -c ^ID /proc/$PPID/timers'`;
const showsTimers = existsSync('/proc/self/timers') && spawnSync('sh', ['-c', COUNT_TIMERS]).status === 0;

test.runIf(showsTimers)('a service has no timer that could wake it, and a command has', async () => {
  const { run } = await setUp();
  const services = [{ command: `${COUNT_TIMERS} > found; sleep 60`, ready: 'test -s found' }];
  expect((await run(`cat $TMPDIR/.services/work/found; ${COUNT_TIMERS}`, { services })).output).toBe('0\n1\n');
});

test('set-up runs before the services, unless it fails without them', async () => {
  const { run } = await withServer();
  const services = [{ ...web, command: 'test -e installed && node server.js' }];
  expect((await run('touch installed', { services, registries: true })).exitCode).toBe(0);
  expect((await run(get(4100), { services, registries: true })).output).toBe('one');
});

test('services die with the sandbox, and with a Hubo that gets SIGKILL', async () => {
  const { run, sandbox, home, sandboxPaths } = await setUp();
  const child = sleeper();
  const services = [{ command: `setsid ${child.command} &`, ready: 'true' }];
  await run('true', { services });
  await eventually(child.isRunning).toBe(true);
  await sandbox.close();
  expect(child.isRunning()).toBe(false);

  const script = `const { realSandbox } = await import('./test/support/sandbox.ts');
    const sandbox = await realSandbox(${JSON.stringify(home)});
    await sandbox.run({ ...${JSON.stringify({ command: 'true', services, sandboxPaths, timeoutMs: 60_000 })}, signal: new AbortController().signal });`;
  const hubo = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], { stdio: 'inherit' });
  onTestFinished(() => void hubo.kill('SIGKILL'));
  await eventually(child.isRunning).toBe(true);
  hubo.kill('SIGKILL');
  await eventually(child.isRunning).toBe(false);
});

test("the operator's local ports are in reach, with services or without, and no others", async () => {
  const [listed, other] = [await serve({ host: '127.0.0.1', port: 0 }), await serve({ host: '127.0.0.1', port: 0 })];
  const { run } = await withServer({
    config: { sandbox: { localPorts: [listed.port], allowedHosts: ['example.test'] } },
  });
  for (const services of [[], [web], [{ ...web, command: `${get(listed.port)} && node server.js` }]]) {
    const { output } = await run(`${get(listed.port)}; ${get(other.port)}`, { services });
    expect(output).toMatch(new RegExp(`^served.*on port ${other.port},.*sandbox.localPorts`, 's'));
  }
  expect(other.asked).toEqual([]);
});
