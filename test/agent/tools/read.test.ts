import { execFileSync } from 'node:child_process';
import { createHash, generateKeyPairSync } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { read } from '../../../agent/tools/read.ts';
import { checkout, linesUpTo, TOKEN, utf16 } from './support.ts';

function png(width, height) {
  const bytes = Buffer.from('89504e470d0a1a0a0000000d4948445200000000000000000806000000', 'hex');
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes;
}

test.each(['one\ntwo\n', 'one\ntwo', '\ufeffone\r\ntwo\r\n', utf16('one\r\ntwo\r\n'), utf16('one\ntwo').swap16()])(
  'form %# reads as two numbered lines',
  async (content) => {
    expect(await checkout({ 'a.txt': content }).use(read, { path: 'a.txt' })).toEqual({
      text: '1\tone\n2\ttwo',
      path: 'a.txt',
      shown: { first: 1, last: 2, total: 2, sha256: createHash('sha256').update(content).digest('hex') },
    });
  },
);

test('a page ends with its range and the next offset', async () => {
  const { use } = checkout({ 'a.txt': linesUpTo(2500) });
  expect((await use(read, { path: 'a.txt', limit: 9999 })).text).toMatch(/2000\n\[Lines 1-2000 of 2500.*offset 2001/);
  expect((await use(read, { path: 'a.txt', offset: 700, limit: 1 })).text).toMatch(/^700\tline 700\n\[Lines 700-700/);
  await expect(use(read, { path: 'a.txt', offset: 2501 })).rejects.toThrow('last line is 2500');
});

test('pages of at most 50 KiB add up to the whole file', async () => {
  const content = linesUpTo(900, (n) => '😀é'.repeat(n % 10 ? n % 70 : 1500));
  const { use } = checkout({ 'a.txt': content });
  let whole = '';
  for (let offset = 1; offset <= 900; ) {
    const { text, shown } = await use(read, { path: 'a.txt', offset });
    expect(Buffer.byteLength(text)).toBeLessThan(51 * 1024);
    whole += `${text.replace(/\n\[Lines .*\]$/, '').replace(/^\d+\t/gm, '')}\n`;
    offset = shown.last + 1;
  }
  expect(whole).toBe(content);
});

test('a line larger than a page is cut between characters, and does not count as shown', async () => {
  const { use } = checkout({ 'a.txt': `short\nx${'😀'.repeat(2_000_000)}\nlast\n` });
  expect((await use(read, { path: 'a.txt' })).shown).toMatchObject({ first: 1, last: 1, total: 3 });
  const { text, shown } = await use(read, { path: 'a.txt', offset: 2 });
  expect(text).toMatch(/😀… \[line cut\]\n.*bash.*\n.*offset 3/);
  expect([text.isWellFormed(), text.length < 2300, shown]).toEqual([true, true, undefined]);
});

test('a long line does not count as shown when redaction makes its start fit', async () => {
  const { use } = checkout({ 'a.txt': `${`https://a:${'p4ss'.repeat(400)}@b `.repeat(50)} grantAdmin()\n` });
  expect((await use(read, { path: 'a.txt' })).shown).toBeUndefined();
});

test('source with a stray NUL is text, and another encoding is named', async () => {
  const { use } = checkout({
    'a.js': '// \0\ngrantAdmin();\n',
    'latin.txt': Buffer.from('caf\xe9\n', 'latin1'),
    'bare.txt': Buffer.from('select 1 from a', 'utf16le'),
    'marked.sh': Buffer.from(`\xff\xfe\n${'grant admin\n'.repeat(3)}`, 'latin1'),
  });
  expect((await use(read, { path: 'a.js' })).text).toBe('1\t// ␀\n2\tgrantAdmin();');
  expect((await use(read, { path: 'latin.txt' })).text).toContain('not UTF-8');
  expect((await use(read, { path: 'marked.sh' })).text).toContain('grant admin');
  await expect(use(read, { path: 'bare.txt' })).rejects.toThrow('UTF-16 without a byte order mark');
});

test('an empty file says so', async () => {
  expect((await checkout({ 'a.txt': '' }).use(read, { path: 'a.txt' })).text).toContain('empty');
});

test('binary files, FIFOs and huge files are refused', async () => {
  const { root, use } = checkout({ nul: 'a\0b', controls: '\x01\x02\x03a', huge: 'x'.repeat(5000) });
  execFileSync('mkfifo', [join(root, 'pipe')]);
  truncateSync(join(root, 'huge'), 2 ** 32);
  for (const [path, cause] of Object.entries({ nul: 'binary', controls: 'binary', pipe: 'FIFO', huge: 'too large' })) {
    await expect(use(read, { path })).rejects.toThrow(cause);
  }
});

test('a folder is a sorted list in pages', async () => {
  const { use } = checkout({ 'src/c.ts': '', 'src/a.ts': '', 'src/b/d.ts': '' });
  expect(await use(read, { path: 'src', limit: 2 })).toEqual({
    text: 'a.ts\nb/\n[Entries 1-2 of 3. Go on with offset 3.]',
  });
});

test('a missing file suggests similar names', async () => {
  const { use } = checkout({ 'src/Parser.ts': '', 'src/zebra.md': '' });
  await expect(use(read, { path: 'src/parser.js' })).rejects.toThrow(/Similar names: src\/Parser.ts$/);
});

test('an image is recognised by its content, and refused when it is damaged', async () => {
  const { use } = checkout({ 'logo.dat': png(3, 2), 'wide.png': png(2001, 2), 'cut.png': png(3, 2).subarray(0, 10) });
  const { image } = await use(read, { path: 'logo.dat' });
  expect(image).toEqual({ mediaType: 'image/png', base64: png(3, 2).toString('base64') });
  await expect(use(read, { path: 'wide.png' })).rejects.toThrow('damaged');
  await expect(use(read, { path: 'cut.png' })).rejects.toThrow('damaged');
});

test('an image that is too large is scaled', async () => {
  const wide = await sharp({ create: { width: 4000, height: 100, channels: 3, background: 'red' } })
    .png()
    .toBuffer();
  const { text, image } = await checkout({ 'wide.png': wide }).use(read, { path: 'wide.png' });
  expect(text).toContain('4000×100, scaled to 2000×50');
  expect(await sharp(Buffer.from(image.base64, 'base64')).metadata()).toMatchObject({ format: 'png', width: 2000 });
});

test('a secret is redacted before its line is cut', async () => {
  const { use } = checkout({ 'a.txt': `${'x'.repeat(1979)} ${TOKEN} ${'y'.repeat(60_000)}` });
  expect((await use(read, { path: 'a.txt' })).text).not.toContain('ghp_');
});

test('a private key is redacted on every page, and the lines after it keep their numbers', async () => {
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const content = `${TOKEN}\n${key}\n${key}after\n`;
  const { use } = checkout({ 'a.txt': content });
  const lines = content.trimEnd().split('\n');
  const shown = (await use(read, { path: 'a.txt' })).text.split('\n');
  const expected = lines.map((line, at) =>
    /^(-|after|$)/.test(line) ? `${at + 1}\t${line}` : expect.stringContaining('[REDACTED'),
  );
  expect(shown).toEqual(expected);
  expect((await use(read, { path: 'a.txt', offset: 5, limit: 1 })).text).toMatch(/^5\t\[REDACTED: private key\]\n/);
});
