import { expect, test } from 'vitest';
import { parseJsonFile } from '../../protocol/api/json.ts';
import { repoConfigSchema } from '../../protocol/api/request.ts';

const source = '{"protect": ["données/"]}';
const read = (bytes: Uint8Array) => parseJsonFile('hubo.json', bytes, repoConfigSchema);

test.each([
  ['UTF-8 with a mark', Buffer.from(`\ufeff${source}`)],
  ['UTF-16 LE', Buffer.from(`\ufeff${source}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\ufeff${source}`, 'utf16le').swap16()],
])('a file in %s is read like a clean one', (_, bytes) => {
  expect(read(bytes)).toEqual({ protect: ['données/'] });
});

test.each([
  ['Windows-1252', Buffer.from(source, 'latin1')],
  ['UTF-16 with no byte order mark', Buffer.from('{}', 'utf16le')],
  ['not valid UTF-16', Buffer.from('\ufeff{}', 'utf16le').subarray(0, -1)],
])('a file that cannot be read for certain is refused: %s', (encoding, bytes) => {
  expect(() => read(bytes)).toThrow(new RegExp(`^Cannot read hubo.json: .*${encoding}.*save it as UTF-8`));
});
