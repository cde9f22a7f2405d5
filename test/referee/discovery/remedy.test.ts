import { expect, test } from 'vitest';
import type { Remedy } from '../../../protocol/repository/remedies.ts';
import { remedyText } from '../../../protocol/text/repository/remedies.ts';
import { likelyRemedy } from '../../../referee/discovery/remedy.ts';
import { OUTPUT_NAMES, outputOf } from '../test-counts/outputs.ts';

test.each<[string, Remedy, string]>([
  ['bash: line 1: pnpm: command not found', { kind: 'missing_program', program: 'pnpm' }, 'PATH'],
  ['sh: 1: jest: not found', { kind: 'missing_program', program: 'jest' }, '`setup`'],
  ['make: cc: No such file or directory', { kind: 'missing_program', program: 'cc' }, '`cc`'],
  ["ModuleNotFoundError: No module named 'redis'", { kind: 'missing_dependency', name: 'redis' }, '`setup`'],
  ["Error: Cannot find module 'chai'", { kind: 'missing_dependency', name: 'chai' }, '`chai`'],
  [
    'go: downloading a.example/b v1.0.0\ndial tcp: lookup proxy',
    { kind: 'missing_dependency', name: 'a.example/b' },
    '`setup`',
  ],
  ["KeyError: 'DATABASE_URL'", { kind: 'missing_variable', name: 'DATABASE_URL' }, '--env DATABASE_URL'],
  ['panic: SHOP_MODE environment variable is not set', { kind: 'missing_variable', name: 'SHOP_MODE' }, '`env`'],
  ['Missing required environment variable: API_URL', { kind: 'missing_variable', name: 'API_URL' }, '`env`'],
  [
    'You must either define the environment variable APP_SETTINGS or',
    { kind: 'missing_variable', name: 'APP_SETTINGS' },
    '`env`',
  ],
  [
    'Error 111 connecting to localhost:6379. Connection refused.',
    { kind: 'missing_server', port: 6379 },
    'redis-server',
  ],
  ['dial tcp [::1]:5432: connect: connection refused', { kind: 'missing_server', port: 5432 }, 'sandbox.localPorts'],
  ['ConnectionRefusedError: [Errno 111] Connection refused', { kind: 'missing_server', port: null }, '`services`'],
  ['Error: getaddrinfo EAI_AGAIN shop.example', { kind: 'needs_network' }, 'sandbox.allowedHosts'],
  ['bash: line 1: docker: command not found', { kind: 'needs_docker' }, '`services`'],
  ['go: go.mod requires go >= 1.99 (running go 1.26)', { kind: 'wrong_toolchain' }, 'version'],
])('%s has a remedy', (output, remedy, advice) => {
  expect(likelyRemedy({ exitCode: 1, output })).toEqual(remedy);
  expect(remedyText(remedy)).toContain(advice);
  expect(likelyRemedy({ exitCode: 0, output })).toBeNull();
});

test('how a command ended is a sign too', () => {
  expect(likelyRemedy({ exitCode: 127, output: '' })).toEqual({ kind: 'missing_program', program: null });
  expect(likelyRemedy({ exitCode: null, timedOut: true, output: 'Watching' })).toEqual({ kind: 'timed_out' });
});

test('tests that merely fail, and mistakes in the code, have no remedy', () => {
  const failures = OUTPUT_NAMES.filter((name) => name.endsWith('-mixed')).map(outputOf);
  const mistakes = [
    'ReferenceError: MAX_SIZE is not defined',
    "Cannot find module './price.js'",
    'Error: user: not found',
    'Warning: JAVA_HOME environment variable is not set.',
  ];
  for (const output of [...failures, ...mistakes]) expect(likelyRemedy({ exitCode: 1, output }), output).toBeNull();
});
