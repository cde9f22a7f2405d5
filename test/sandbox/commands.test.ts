import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { configSchema } from '../../protocol/api/config.ts';
import { createSandbox } from '../../sandbox/create-sandbox.ts';
import { Blocked } from '../../service/errors.ts';
import { scratch } from '../support/repo.ts';
import { setUp, sleeper } from './harness.ts';

const eventually = (probe) => expect.poll(probe, { timeout: 30_000 });

test('both streams come back in order, with the exit code', async () => {
  const { run } = await setUp();
  const result = await run('echo one; echo two >&2; echo three > /dev/stderr; read -r line || exit 3');
  expect(result).toMatchObject({ exitCode: 3, ending: 'exit 3', timedOut: false, output: 'one\ntwo\nthree\n' });
});

test('each command has a fresh shell in the checkout, and files last', async () => {
  const { run, sandboxPaths } = await setUp();
  await run('echo kept > "$TMPDIR/note"; cd /; export GONE=1');
  expect((await run('pwd; echo "[$GONE]"; cat "$TMPDIR/note"')).output).toBe(`${sandboxPaths.root}\n[]\nkept\n`);
  expect(existsSync(join(sandboxPaths.temp, 'note'))).toBe(true);
});

test.runIf(process.platform === 'linux')(
  "/tmp lasts too, even when Hubo's home is in it, and the way there cannot be moved",
  async () => {
    const home = mkdtempSync('/tmp/hubo-home-');
    onTestFinished(() => rmSync(home, { recursive: true }));
    const { run } = await setUp({}, home);
    expect((await run(`echo kept > /tmp/note; mv ${home} /tmp/moved`)).exitCode).toBe(1);
    expect((await run('cat /tmp/note "$TMPDIR/note"')).output).toBe('kept\nkept\n');
  },
);

test('death by a signal is told apart from a high exit code', async () => {
  const { run } = await setUp();
  expect(await run('kill -SEGV $$')).toMatchObject({ exitCode: null, ending: 'killed by SIGSEGV' });
  expect(await run('exit 139')).toMatchObject({ exitCode: 139, ending: 'exit 139' });
  expect((await run('kill 0')).ending).toBe('killed by SIGTERM');
});

test('a child that left the process group dies when the command ends', async () => {
  const { run } = await setUp();
  const child = sleeper();
  expect((await run(`setsid ${child.command} & sleep 0.1; echo done`)).output).toBe('done\n');
  expect(child.isRunning()).toBe(false);
});

test('a timeout kills everything and keeps the output so far', async () => {
  const { run } = await setUp();
  const child = sleeper();
  const result = await run(`echo before; trap '' TERM; setsid ${child.command} & wait`, { timeoutMs: 1500 });
  expect(result).toMatchObject({ exitCode: null, ending: 'timed out after 1.5 s', timedOut: true, output: 'before\n' });
  expect(child.isRunning()).toBe(false);
});

test('an abort throws its reason once everything is dead', async () => {
  const { run } = await setUp();
  const [child, controller] = [sleeper(), new AbortController()];
  const result = run(`setsid ${child.command} & wait`, { signal: controller.signal });
  await eventually(child.isRunning).toBe(true);
  controller.abort(new Error('cancelled'));
  await expect(result).rejects.toThrow('cancelled');
  expect(child.isRunning()).toBe(false);
});

test('an abort at any moment of the start leaves nothing running', async () => {
  const { run } = await setUp();
  const child = sleeper();
  for (let delayMs = 0; delayMs < 40; delayMs += 2) {
    const result = run(child.command, { signal: AbortSignal.timeout(delayMs), registries: delayMs % 4 === 0 });
    await expect(result).rejects.toMatchObject({ name: 'TimeoutError' });
  }
  expect(child.isRunning()).toBe(false);
});

test('closing the sandbox ends its commands', async () => {
  const { run, sandbox } = await setUp();
  const child = sleeper();
  const result = run(child.command).catch((error) => error.message);
  await eventually(child.isRunning).toBe(true);
  await sandbox.close();
  expect([child.isRunning(), await result]).toEqual([false, 'Hubo is stopping.']);
});

test('commands die with a service that gets SIGKILL', async () => {
  const { home, sandboxPaths } = await setUp();
  const child = sleeper();
  const command = { command: `setsid ${child.command} & wait`, sandboxPaths, timeoutMs: 60_000 };
  const script = `const { realSandbox } = await import('./test/support/sandbox.ts');
    const sandbox = await realSandbox(${JSON.stringify(home)});
    await sandbox.run({ ...${JSON.stringify(command)}, signal: new AbortController().signal });`;
  const service = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], { stdio: 'inherit' });
  onTestFinished(() => void service.kill('SIGKILL'));
  await eventually(child.isRunning).toBe(true);
  service.kill('SIGKILL');
  await eventually(child.isRunning).toBe(false);
});

test('commands wait in a queue, which does not count towards their timeout, and can be aborted while they wait', async () => {
  const { run } = await setUp({ config: { concurrency: { commands: 1 } } });
  const first = run('sleep 3; echo first > order');
  const second = run('cat order', { timeoutMs: 2500 });
  const aborted = run('touch ran', { signal: AbortSignal.timeout(50) }).catch(() => 'aborted');
  expect(await Promise.race([first, aborted])).toBe('aborted');
  expect(await second).toMatchObject({ exitCode: 0, output: 'first\n' });
  expect((await run('ls')).output).toBe('order\n');
});

test('output is clean and well-formed, and colour does not hide a secret', async () => {
  const { run } = await setUp({ secrets: ['open-sesame'] });
  const { output } = await run(
    String.raw`printf '\377\0a\r\n\033[31mopen-\033[0msesame\a \360\237'; sleep 0.05; printf '\230\200'`,
  );
  expect(output).toBe("\ufffda\n[REDACTED: one of Hubo's own keys] 😀");
});

test('the terminal type is an ordinary one, and a progress bar takes three lines', async () => {
  const { run } = await setUp();
  const { output } = await run(String.raw`echo "$TERM [$NO_COLOR]"; printf '%s%%\r' $(seq 100); printf '\ndone\r\n'`);
  expect(output).toBe('xterm-256color []\n1%\n[98 redraws of this line left out]\n100%\ndone\n');
});

test('the whole output has what the result leaves out, and says when it has a gap', async () => {
  const { run } = await setUp();
  const { output, wholeOutput } = await run('seq 50000');
  expect([output, wholeOutput.text].map((text) => text.includes('\n25000\n'))).toEqual([false, true]);
  expect([wholeOutput.hasGap, (await run('seq 500000')).wholeOutput.hasGap]).toEqual([false, true]);
});

test('long output keeps its head and tail, and names a file with the rest, redacted too', async () => {
  const { run } = await setUp({ secrets: ['open-sesame'] });
  const { output } = await run(`node -p "'x' + '😀'.repeat(20000) + ' open-sesame ' + '😀'.repeat(20000)"`);
  expect(output.length).toBeLessThan(25_000);
  expect(output.isWellFormed()).toBe(true);
  const saved = readFileSync(/All of it is in (.+)\]/.exec(output)[1], 'utf8');
  expect(saved).toBe(`x${'😀'.repeat(20000)} [REDACTED: one of Hubo's own keys] ${'😀'.repeat(20000)}\n`);
});

test('a command with huge output keeps its exit status and takes little disk', async () => {
  const { run } = await setUp();
  const { output, exitCode } = await run('echo first; yes | head -c 50000000; echo last; exit 2');
  expect([exitCode, output.slice(0, 6), output.slice(-5)]).toEqual([2, 'first\n', 'last\n']);
  expect(statSync(/are in (.+)\]/.exec(output)[1]).size).toBeLessThan(2_200_000);
});

test.each([
  ['commandOutputMegabytes', 5, 'yes'],
  ['commandProcesses', 30, 'for n in $(seq 40); do sleep 20 & done; wait'],
  ['commandMemoryMegabytes', 100, 'node -e "const kept = Buffer.alloc(200e6, 1); setTimeout(() => kept, 20000)"'],
  ['sessionDiskMegabytes', 1, 'head -c 2000000 /dev/zero > big'],
])('a command that passes %s is killed, and the limit is named', async (limit, value, command) => {
  const { run } = await setUp({ config: { limits: { [limit]: value } } });
  const { exitCode, ending } = await run(command);
  expect(exitCode).not.toBe(0);
  expect(ending).toMatch(new RegExp(`limit of ${value} .*limits.${limit}`));
  expect((await run('sleep 0.3')).ending).toBe('exit 0');
});

test('a command that no shell could be given is refused with the reason', async () => {
  const { run } = await setUp();
  expect(await run('echo \0')).toMatchObject({ exitCode: 126, output: expect.stringContaining('NUL') });
  expect(await run(`: ${'x'.repeat(200_000)}`)).toMatchObject({
    exitCode: 126,
    output: expect.stringContaining('limit'),
  });
  expect((await run(`: ${'x'.repeat(119_000)}`)).exitCode).toBe(0);
});

test.each([
  ['is missing', undefined, /install bubblewrap/],
  ['may not make a namespace', 'No permissions to create new namespace', /sysctl user.max_user_namespaces/],
])('when bubblewrap %s, a command blocks with the remedy', async (_, complaint, remedy) => {
  const { home, sandboxPaths } = await setUp();
  const bwrap = join(scratch(), 'bwrap');
  if (complaint) writeFileSync(bwrap, `#!/bin/sh\necho 'bwrap: ${complaint}' >&2; exit 1`, { mode: 0o755 });
  const sandbox = createSandbox({
    home,
    programs: { bwrap },
    config: configSchema.parse({}),
    redact: async (text) => text,
  });
  const command = {
    command: 'true',
    sandboxPaths,
    registries: false,
    timeoutMs: 9000,
    signal: new AbortController().signal,
  };
  const error = await sandbox.run(command).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Blocked);
  expect(error.message).toMatch(remedy);
});
