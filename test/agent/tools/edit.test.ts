import { chmodSync, linkSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { edit } from '../../../agent/tools/edit.ts';
import { findSpans, splice } from '../../../agent/tools/splice.ts';
import { write } from '../../../agent/tools/write.ts';
import { checkout, linesUpTo, TOKEN, utf16 } from './support.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');

async function edited(content, oldText, newText, more) {
  const { root, use } = checkout({ 'a.txt': content });
  const { text } = await use(edit, { path: 'a.txt', oldText, newText, ...more });
  return { text, bytes: readFileSync(join(root, 'a.txt')) };
}

test.each([
  ['CRLF and a BOM', '\ufeffa\r\nb\r\nc\r\n', 'a\nb', 'x\ny\nz', '\ufeffx\r\ny\r\nz\r\nc\r\n'],
  ['a new line in a CRLF file', 'a\r\nlast', 'last', 'last\nmore', 'a\r\nlast\r\nmore'],
  ['text that begins at a line end', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['mixed line ends', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd\n', 'a\nB\nc\nd\n', 'a\r\nB\nc\r\nd\n'],
  ['line ends that are spelled out', 'a\r\nb\r\n', 'a\r\n', 'a\n', 'a\nb\r\n'],
  ['Latin-1', latin1('caf\xe9 old'), 'old', 'new', latin1('caf\xe9 new')],
  ['UTF-16', utf16('é = 3\r\nb\r\n'), 'é = 3\nb', '😀\nc', utf16('😀\r\nc\r\n')],
  ['big-endian UTF-16', utf16('a\ud800 b').swap16(), 'b', 'c', utf16('a\ud800 c').swap16()],
  ['UTF-16 that is cut short', utf16('a b').subarray(0, -1), 'a', 'c', utf16('c b').subarray(0, -1)],
  ['characters that share bytes', 'é😀\n', 'é😀', 'è😁', 'è😁\n'],
  ['replacement patterns', 'old\n', 'old', "$& $$ $' $1", "$& $$ $' $1\n"],
])('an edit changes only what it names: %s', async (_, before, oldText, newText, after) => {
  expect((await edited(before, oldText, newText)).bytes).toEqual(Buffer.from(after));
});

test('a CRLF file is edited the same way as an LF file', () => {
  const text = (minLength) => fc.string({ unit: fc.constantFrom('a', 'b', '\n'), minLength });
  const crlf = (lf) => lf.replaceAll('\n', '\r\n');
  const property = fc.property(text(0), text(1), text(0), (body, oldText, newText) => {
    const source = `${body}\n`;
    const spans = [...findSpans(crlf(source), oldText, { overlapping: false })];
    expect(splice(crlf(source), spans, oldText, newText)).toBe(crlf(source.split(oldText).join(newText)));
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});

test('the result says where the change is, and does not repeat it', async () => {
  expect((await edited(linesUpTo(400), 'line 300\n', 'changed\n')).text).toBe('Edited a.txt at line 300.');
});

test('a secret beside the nearest text is redacted', async () => {
  await expect(edited(`const total = 1;\n${TOKEN}\n`, 'const totals = 1;', 'b')).rejects.toThrow('2\t[REDACTED');
});

test('write keeps a file in UTF-16', async () => {
  const { root, use } = checkout({ 'a.ps1': utf16('a\r\n').swap16() });
  expect((await use(write, { path: 'a.ps1', content: 'é\n' })).text).toMatch(/UTF-16.*CRLF/);
  expect(readFileSync(join(root, 'a.ps1'))).toEqual(utf16('é\n').swap16());
});

test('several matches are refused with their lines, unless all are to be replaced', async () => {
  await expect(edited('x\ny\nx\n', 'x', 'z')).rejects.toThrow('lines 1, 3.');
  await expect(edited('aaa', 'aa', 'b')).rejects.toThrow('lines 1, 1.');
  const { text, bytes } = await edited('x\ny\nx\n', 'x', 'xx', { replaceAll: true });
  expect([String(bytes), text]).toEqual(['xx\ny\nxx\n', expect.stringContaining('2 places')]);
});

test.each([
  ['empty text', 'a', '', 'b', /empty/],
  ['no change', 'a', 'a', 'a', /nothing would change/],
  ['other whitespace', 'top\n\tif (a) {\n\t\tb();\n', '  if (a) {\n    b();', 'c', /whitespace.*line 2[\s\S]*2\t\tif/],
  ['a slip', `${linesUpTo(9)}const total = sum(a);\n`, 'const totals = sum(b);', 'c', /nearest.*line 10/],
  ['unrelated text', 'one\n', 'something else', 'c', /Read the file again/],
  ['a redaction marker', `key=${TOKEN}\n`, 'key=[REDACTED: GitHub token]', 'c', /stands for a secret/],
  ['a byte that is not UTF-8', latin1('caf\xe9'), 'caf\ufffd', 'c', /not UTF-8/],
  ['a second encoding', latin1('caf\xe9 old'), 'old', 'né', /two encodings/],
  ['UTF-32', latin1('\xff\xfe\0\0a\0\0\0b\0\0\0'), 'ab', 'c', /UTF-32/],
  ['a no-break space', 'top\nlet a\u00a0= 1;', 'a = 1', 'c', /Line 2 has a no-break space \(U\+00A0\)/],
  ['a zero-width space', 'é\u200b a\r\nto\u200btal', 'a\ntotal', 'c', /Line 2 has a zero-width space/],
  ['a Cyrillic letter', 'is\u0410dmin', 'isAdmin', 'c', /Cyrillic letter \(U\+0410\) where oldText has "A"/],
  ['a curly quote of its own', "say('a')", 'say(‘a’)', 'c', /oldText has a curly quote \(U\+2018\)/],
  ['a combining accent', 'cafe\u0301 x', 'café x', 'c', /"e" \(U\+0065\) where oldText has "é"/],
  ['a file over 10 MiB', 'a'.repeat(11 * 2 ** 20), 'a', 'b', /over 10 MiB/],
])('%s is refused with the cause', async (_, content, oldText, newText, cause) => {
  await expect(edited(content, oldText, newText)).rejects.toThrow(cause);
});

test('an edit may not grow a file beyond the size limit', async () => {
  await expect(edited('a'.repeat(9000), 'a', 'b'.repeat(9000), { replaceAll: true })).rejects.toThrow('would grow');
});

test('both tools keep the mode, leave a hard link alone, and leave no temporary file', async () => {
  const { root, use } = checkout({ 'bin/run.sh': 'one\n' });
  const path = join(root, 'bin/run.sh');
  chmodSync(path, 0o755);
  linkSync(path, join(root, 'twin'));
  await use(edit, { path: 'bin/run.sh', oldText: 'one', newText: 'two' });
  await use(write, { path: 'bin/run.sh', content: 'three\n' });
  expect([statSync(path).mode & 0o777, readdirSync(join(root, 'bin'))]).toEqual([0o755, ['run.sh']]);
  expect([readFileSync(path, 'utf8'), readFileSync(join(root, 'twin'), 'utf8')]).toEqual(['three\n', 'one\n']);
});

test('write makes folders, and says when it changed the line ends', async () => {
  const { root, use } = checkout({ 'windows.txt': 'a\r\n' });
  const path = 'my docs/資料/-x [1].txt';
  expect(await use(write, { path, content: '' })).toEqual({ text: `Created ${path}.`, path });
  expect(readFileSync(join(root, path), 'utf8')).toBe('');
  expect((await use(write, { path: 'windows.txt', content: 'b\n' })).text).toContain('CRLF');
});
