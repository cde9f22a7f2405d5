import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../../support/repo.ts';
import { until } from '../../support/service.ts';
import { atTerminal, hubo } from './hubo.ts';

/** A user whose own settings would break the demo, if it read them. */
function user() {
  const own = { HUBO_HOME: scratch(), HUBO_DATABASE_URL: 'unusable', HUBO_URL: 'unusable', ANTHROPIC_API_KEY: 'mine' };
  const env = { ...process.env, ...own, TMPDIR: scratch('tmp') };
  return { env, leftovers: () => [...readdirSync(env.HUBO_HOME), ...readdirSync(env.TMPDIR)] };
}

test('with no terminal the demo answers by itself, agrees in round 2, and leaves nothing behind', async () => {
  const { env, leftovers } = user();
  const { exitCode, stdout, stderr } = await hubo(['demo'], { env });
  expect(exitCode, stderr + stdout).toBe(0);
  expect(stderr).toMatch(/model is scripted.*answers by itself.*pays out 102/s);
  expect(stdout).toMatch(/^Outcome: agreed, in round 2.*i < spare/s);
  expect(leftovers()).toEqual([]);
  await expect(fetch(/^http:.*/m.exec(stderr)[0])).rejects.toThrow();
});

test('the review demo ends with the true finding alone', async () => {
  const { exitCode, stdout, stderr } = await hubo(['demo', 'review'], user());
  expect(exitCode, stderr + stdout).toBe(0);
  expect(stdout).toMatch(/^Outcome: agreed, in round 2.*F1 \| high/s);
  expect(stdout).not.toMatch(/^F2 \|/m);
});

test('at a terminal the change follows the answer', async () => {
  const terminal = atTerminal(['demo'], user());
  await terminal.answer('Choose a or b', 'b');
  await terminal.waitFor('i >= people - spare');
  await terminal.answer('Press Enter', '');
  expect(await terminal.exitCode()).toBe(0);
});

test.each(['Waiting for the service', 'Choose a or b'])('Ctrl-C at "%s" leaves nothing behind', async (cue) => {
  const { env, leftovers } = user();
  const terminal = atTerminal(['demo'], { env });
  await terminal.waitFor(cue);
  terminal.press('\x03');
  expect(await terminal.exitCode()).toBe(130);
  expect(leftovers()).toEqual([]);
});

test.each([
  ['SIGTERM', 130],
  ['SIGKILL', undefined],
] as const)('%s to the command alone ends the demo, and leaves nothing behind', async (signal, exitCode) => {
  const { env, leftovers } = user();
  const command = hubo(['demo'], { env });
  await until("the demo's folder", () => leftovers().length > 0);
  command.kill(signal);
  const result = await command;
  expect(result.exitCode).toBe(exitCode);
  expect(result.stdout).not.toContain('Outcome');
  await until('the clean-up', () => leftovers().length === 0);
});
