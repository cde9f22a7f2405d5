import { afterEach, expect, test, vi } from 'vitest';
import { termsOf } from '../../../clients/cli/session/request.ts';

afterEach(() => void vi.unstubAllEnvs());

test("--env takes a value, or the shell's, and says when the shell has none", () => {
  vi.stubEnv('FROM_SHELL', 'mine');
  expect(termsOf({ env: ['A=b=c', 'EMPTY=', 'FROM_SHELL'] }).env).toEqual({ A: 'b=c', EMPTY: '', FROM_SHELL: 'mine' });
  expect(() => termsOf({ env: ['NOT_IN_SHELL'] })).toThrow(/NOT_IN_SHELL: your shell has no such variable/);
});

test('each --service needs its --ready, and --no-… sends an empty field', () => {
  expect(termsOf({ service: ['a', 'b'], ready: ['c', 'd'] }).services).toEqual([
    { command: 'a', ready: 'c' },
    { command: 'b', ready: 'd' },
  ]);
  expect(() => termsOf({ service: ['a'] })).toThrow(/one --ready/);
  expect(termsOf({ service: false, env: false })).toMatchObject({ services: [], env: {} });
});
