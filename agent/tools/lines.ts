// Prepares lines of text for a model: splits them in bounded memory, then redacts, numbers and truncates them.
import { withVisibleNul } from '../../workspace/git/text/text.ts';
import type { FileContext } from './tool.ts';

/** The most that one call of a file tool shows. */
export const PAGE_BYTES = 50 * 1024;

/** How far around the shown text the redactor looks, to recognise a private key that begins or ends beyond it. */
export const SECRET_MARGIN = { lines: 256, bytes: 16 * 1024 };

const NEWLINE = 0x0a;

/** Hands each record to `take`, without its separator and cut to `keepBytes`, until that returns false. */
export async function splitRecords(
  chunks: AsyncIterable<Buffer> | Buffer[],
  { keepBytes, separator = NEWLINE }: { keepBytes: number; separator?: number },
  take: (record: Buffer) => boolean,
): Promise<void> {
  let partialRecord: Buffer = Buffer.alloc(0);
  const extended = (piece: Buffer): Buffer => {
    if (partialRecord.length >= keepBytes) return partialRecord;
    const kept = piece.subarray(0, keepBytes - partialRecord.length);
    return partialRecord.length > 0 ? Buffer.concat([partialRecord, kept]) : kept;
  };
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(separator); end >= 0; end = chunk.indexOf(separator, start)) {
      if (!take(extended(chunk.subarray(start, end)))) return;
      partialRecord = partialRecord.subarray(0, 0);
      start = end + 1;
    }
    partialRecord = extended(chunk.subarray(start));
  }
  if (partialRecord.length > 0) take(partialRecord);
}

const decoder = new TextDecoder();

/** Decodes a line, dropping a byte order mark and the line ending. */
export function decodeLine(bytes: Uint8Array): string {
  return withVisibleNul(decoder.decode(bytes)).replace(/\r?\n?$/, '');
}

/** Redacts lines as one text, since a key is known by the lines around it. Redaction keeps their number. */
export async function redactLines(lines: string[], redact: FileContext['redact']): Promise<string[]> {
  return lines.length ? (await redact(lines.join('\n'))).split('\n') : [];
}

export function numbered(lines: string[], first: number): string[] {
  return lines.map((line, at) => `${first + at}\t${line}`);
}

export function cutLine(line: string, characters: number): string {
  if (line.length <= characters) return line;
  return `${line.slice(0, characters).replace(/[\ud800-\udbff]$/, '')}… [line cut]`;
}

/** As many of the first lines as fit in a page. */
export function fitPage(lines: string[]): string[] {
  let bytes = 0;
  return lines.filter((line) => {
    bytes += Buffer.byteLength(line) + 1;
    return bytes <= PAGE_BYTES;
  });
}
