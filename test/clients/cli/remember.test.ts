import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { prepareToRemember } from '../../../clients/cli/session/remember.ts';
import { makeRepo } from '../../support/repo.ts';

vi.spyOn(console, 'error').mockImplementation(() => {});
const prepare = (repo, text = 'Use cents.') =>
  prepareToRemember({ repo, findings: [], critiques: [], escalation: null }, { text });

test.each([
  [
    'utf8',
    '{\n    "checks": ["a", "b"]\n}\n',
    '{\n    "decisions": [\n        "Use cents."\n    ],\n    "checks": ["a", "b"]\n}\n',
  ],
  [
    'utf16le',
    '\ufeff{\r\n\t"copy": ["x"],\r\n\t"decisions": [\r\n\t\t"Old."\r\n\t]\r\n}',
    '\ufeff{\r\n\t"copy": ["x"],\r\n\t"decisions": [\r\n\t\t"Old.",\r\n\t\t"Use cents."\r\n\t]\r\n}',
  ],
])('the nearest hubo.json gains the decision once, and keeps its form (%s)', (encoding, before, after) => {
  const repo = makeRepo({ 'hubo.json': '{}', 'pkg/hubo.json': Buffer.from(before, encoding), 'pkg/src/a': '' });
  for (const _ of [1, 2]) prepare(join(repo, 'pkg/src'))();
  expect(readFileSync(join(repo, 'pkg/hubo.json'), encoding)).toBe(after);
});

test('what cannot be remembered is refused before the decision is sent', () => {
  expect(() => prepare(makeRepo({ 'hubo.json': '{,' }))).toThrow('not valid JSON');
  expect(() => prepare('https://git.example.test/a.git')).toThrow('no folder on this machine');
  expect(() => prepare(makeRepo(), '')).toThrow('needs an answer');
});
