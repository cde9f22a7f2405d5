import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch, TooMuchOutput } from '../../workspace/git/system/launcher.ts';
import { scratch } from '../support/repo.ts';

test('arguments and variables arrive as they are, and none is left for the next program', async () => {
  const odd = `it's "$HOME" \`id\`\n; * é`;
  expect(String(await launch(['sh', '-c', 'printf "%s|%s" "$1" "$ODD"', 'sh', odd], { env: { ODD: odd } }))).toBe(
    `${odd}|${odd}`,
  );
  expect(String(await launch(['sh', '-c', 'printf "%s" "$ODD"']))).toBe('');
});

test('programs that run side by side each get their own bytes back', async () => {
  const inputs = Array.from({ length: 20 }, (_, n) => randomBytes(n * 40_000));
  const outputs = await Promise.all(inputs.map((input) => launch(['cat'], { input })));
  expect(outputs.map((output, n) => output.equals(inputs[n]))).toEqual(inputs.map(() => true));
});

test('a failure has its exit code and message, and its unread input reaches no other program', async () => {
  const failing = launch(['sh', '-c', 'echo why >&2; exit 3'], { input: randomBytes(1_000_000) });
  await expect(failing).rejects.toMatchObject({ exitCode: 3, stderr: 'why' });
  expect(String(await launch(['cat'], { input: 'mine' }))).toBe('mine');
});

test('endless output ends the program', async () => {
  await expect(launch(['yes'], { maxBytes: 1000 })).rejects.toThrow(TooMuchOutput);
});

/** A program that records when it has started and when it was told to end. */
function observableProgram() {
  const file = join(scratch(), 'state');
  const state = () => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');
  return {
    state,
    argv: ['sh', '-c', `exec 2>&-; trap 'echo ended > ${file}; exit' TERM; sleep 60 & echo started > ${file}; wait`],
  };
}

test('an abort returns once the program has ended', async () => {
  const { argv, state } = observableProgram();
  const stop = new AbortController();
  const running = expect(launch(argv, { signal: stop.signal })).rejects.toThrow('cancelled');
  await expect.poll(state, { timeout: 30_000 }).toBe('started');
  stop.abort(new Error('cancelled'));
  await running;
  expect(state()).toBe('ended');
});

test('a program ends when the service is killed', async () => {
  const { argv, state } = observableProgram();
  const script = `import('./workspace/git/system/launcher.ts').then(({ launch }) => launch(${JSON.stringify(argv)}))`;
  const service = spawn(process.execPath, ['--import', 'tsx', '--eval', script]);
  await expect.poll(state, { timeout: 30_000 }).toBe('started');
  service.kill('SIGKILL');
  await expect.poll(state, { timeout: 30_000 }).toBe('ended');
});
