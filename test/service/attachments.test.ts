import { randomBytes } from 'node:crypto';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { attachmentsText } from '../../agent/briefing/attachments.ts';
import { prepareAttachments } from '../../service/attachments.ts';
import { createRedactor } from '../../service/redaction.ts';
import { linesUpTo, TOKEN, utf16 } from '../agent/tools/support.ts';

const prepared = (...files) =>
  prepareAttachments(
    files.map(([name, content]) => ({ name, base64: Buffer.from(content).toString('base64') })),
    createRedactor([]),
  );

/** One page. A reader rebuilds the table of offsets that it lacks. */
const pdf = (drawing) => `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 300 300] /Contents 4 0 R
  /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <</Length ${drawing.length}>> stream
${drawing}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF`;

test('documents become redacted text, and two of one name are told apart', async () => {
  const drawing = 'BT /F 12 Tf 10 200 Td (Totals are in francs.) Tj ET';
  expect(await prepared(['a', utf16('é\r\nb')], ['a', `key ${TOKEN}`], ['b.pdf', pdf(drawing)])).toMatchObject([
    { name: 'a', text: 'é\nb' },
    { name: 'a (2)', text: 'key [REDACTED: GitHub token]' },
    { name: 'b.pdf', text: '[page 1]\nTotals are in francs.', isPdf: true },
  ]);
});

test('a line that is longer than a page of read is broken', async () => {
  const [{ text }] = await prepared(['a.json', '😀'.repeat(9000)]);
  expect(text.split('\n').map((line) => [...line].length)).toEqual([4000, 4000, 1000]);
});

test('a picture with too many bytes is made smaller', async () => {
  const raw = { width: 1200, height: 1200, channels: 3 };
  const noise = await sharp(randomBytes(1200 * 1200 * 3), { raw })
    .png()
    .toBuffer();
  const [{ image }] = await prepared(['noise.png', noise]);
  expect([image.mediaType, image.base64.length < noise.length / 2]).toEqual(['image/jpeg', true]);
});

test.each([
  ['an empty file', '', 'empty'],
  ['a scan', pdf(''), 'no text'],
  ['half a PDF', '%PDF-1.4 and no more', 'damaged PDF'],
  ['half a picture', Buffer.from('89504e470d0a1a0a00', 'hex'), 'damaged picture'],
  ['Latin-1', Buffer.from('caf\xe9', 'latin1'), 'not UTF-8'],
])('%s is refused by name', async (_, content, cause) => {
  await expect(prepared(['the-file', content])).rejects.toThrow(new RegExp(`the-file.*${cause}`));
});

test('a long document is cut at a line, and leaves a short one whole', async () => {
  const text = attachmentsText(await prepared(['long', linesUpTo(99)], ['short', 'All of it.']), 40);
  expect(text).toContain('line 4\n[It goes on. See the rest with read {"path":"attachment:long","offset":5}.]');
  expect(text).toContain('All of it.');
});
