import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { glob } from '../../../agent/tools/glob.ts';
import { grep } from '../../../agent/tools/grep.ts';
import { put, scratch } from '../../support/repo.ts';
import { checkout, linesUpTo, TOKEN, utf16 } from './support.ts';

const PROJECT = {
  '.gitignore': 'node_modules/\nbuilt.ts\n',
  '.ignore': 'src/\n',
  '.github/ci.yml': 'needle\n',
  'src/a.ts': 'before\r\nneedle\r\nafter\r\n',
  'src/deep/b.js': 'NEEDLE --flag (x\n',
  'src/built.ts': 'needle\n',
  'node_modules/dep/index.ts': 'needle\n',
};

test.each([
  [{ pattern: 'needle$|trunk' }, '.github/ci.yml\n1:needle\nsrc/a.ts\n2:needle'],
  [{ pattern: 'needle', glob: '**/*.ts', context: 1 }, 'src/a.ts\n1-before\n2:needle\n3-after'],
  [{ pattern: 'needle', glob: 'src/deep/**', ignoreCase: true }, 'src/deep/b.js\n1:NEEDLE --flag (x'],
  [{ pattern: '--flag (x', literal: true }, 'src/deep/b.js\n1:NEEDLE --flag (x'],
  [{ pattern: 'needle', path: 'src' }, 'src/a.ts\n2:needle'],
  [{ pattern: 'needle', path: 'src/a.ts', glob: '**/*.ts' }, 'src/a.ts\n2:needle'],
  [{ pattern: 'needle', path: 'node_modules/dep' }, 'node_modules/dep/index.ts\n1:needle'],
  [{ pattern: 'absent' }, 'No matches.'],
  [{ pattern: 'needle', glob: '*.none' }, 'No matches.'],
])('grep finds %j', async (input, text) => {
  expect(await checkout(PROJECT).use(grep, input)).toEqual({ text });
});

test('grep finds source with a stray NUL, and passes over a binary file', async () => {
  const files = { 'a.js': "const nul = '\0';\nneedle();\n", 'a.bin': `${'\0\x01\x02'.repeat(50)}\nneedle\n` };
  expect(await checkout(files).use(grep, { pattern: 'needle' })).toEqual({ text: 'a.js\n2:needle();' });
});

test.each([
  [{ pattern: '*.{ts,yml}' }, '.github/ci.yml\nsrc/a.ts'],
  [{ pattern: 'src/**' }, 'src/a.ts\nsrc/deep/b.js'],
  [{ pattern: './src/*' }, 'src/a.ts'],
  [{ pattern: 'src/deep/*', path: 'src' }, 'src/deep/b.js'],
  [{ pattern: 'deep/*', path: 'src' }, 'src/deep/b.js'],
  [{ pattern: '**/*', path: 'node_modules' }, 'node_modules/dep/index.ts'],
])('glob finds %j', async (input, text) => {
  expect(await checkout(PROJECT).use(glob, input)).toEqual({ text });
});

test("a bad pattern gives ripgrep's message, and a FIFO is refused", async () => {
  const { root, use } = checkout(PROJECT);
  await expect(use(grep, { pattern: '(x' })).rejects.toThrow('unclosed group');
  execFileSync('mkfifo', [join(root, 'pipe')]);
  await expect(use(grep, { pattern: 'x', path: 'pipe' })).rejects.toThrow('FIFO');
});

test('a search stops at its cap, and says how to narrow it', async () => {
  const many = Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`many/${n}`, '']));
  const { use } = checkout({ ...many, 'a.txt': linesUpTo(200_000) });
  expect((await use(grep, { pattern: 'line' })).text).toMatch(/\n100:line 100\n\[.*Narrow.*\]$/);
  expect((await use(glob, { pattern: 'many/*' })).text.split('\n').slice(500)).toEqual([
    expect.stringMatching('Narrow'),
  ]);
});

test('long lines are redacted and then cut, and other encodings are found', async () => {
  const { use } = checkout({
    'a.txt': `${'x'.repeat(480)} ${TOKEN} needle ${'y'.repeat(900)}\n`,
    'b.txt': `needle${'z'.repeat(5_000_000)}\n`,
    'c.txt': Buffer.from('caf\xe9 needle\n', 'latin1'),
  });
  const { text } = await use(grep, { pattern: 'needle' });
  expect(text).toMatch(/^a.txt\n1:x+ \[REDACTED.*cut\]\nb.txt\n.*too long.*\nc.txt\n1:caf\ufffd needle$/);
});

test('UTF-16 is searched as text', async () => {
  const { use } = checkout({ 'a.sql': utf16('one\r\nné needle\r\n'), 'b.sql': utf16('needle').swap16() });
  expect((await use(grep, { pattern: 'needle' })).text).toBe('a.sql\n2:né needle\nb.sql\n1:needle');
});

test('an ignore file that links out of the checkout is never quoted', async () => {
  const { root, use } = checkout({ 'a.txt': 'needle\n' });
  symlinkSync(join(put(scratch(), { private: 'canary{\n' }), 'private'), join(root, '.gitignore'));
  expect((await use(grep, { pattern: 'needle' })).text).toBe('a.txt\n1:needle');
});

test("a cancelled search throws the signal's reason", async () => {
  const signal = AbortSignal.abort(new Error('Cancelled.'));
  await expect(checkout(PROJECT).use(grep, { pattern: 'needle' }, signal)).rejects.toBe(signal.reason);
});
