import { isUtf8 } from 'node:buffer';
import { createHash, type Hash } from 'node:crypto';
import { type FileHandle, readdir, stat } from 'node:fs/promises';
import { z } from 'zod';
import { ToolError } from '../../service/errors.ts';
import { imageType } from '../../service/pictures.ts';
import { headOf, withFile } from '../../workspace/checkout/confined-files.ts';
import { existingPlace, explainingFailures, type Place } from '../../workspace/checkout/confined-paths.ts';
import { isNotebookPath, MAX_NOTEBOOK_BYTES, readableText } from '../../workspace/git/text/notebook.ts';
import { encodingOf, foreignEncoding, isBinary } from '../../workspace/git/text/text.ts';
import { readImage } from './image.ts';
import {
  cutLine,
  decodeLine,
  fitPage,
  numbered,
  PAGE_BYTES,
  redactLines,
  SECRET_MARGIN,
  splitRecords,
} from './lines.ts';
import type { FileContext, FileTool, Shown, ToolOutput } from './tool.ts';

const PAGE_LINES = 2000;
const CUT_LINE_CHARACTERS = 2000;
const KEPT_LINE_BYTES = PAGE_BYTES + SECRET_MARGIN.bytes;
/** File size is limited because the whole file is scanned to count its lines. */
const MAX_FILE_BYTES = 256 * 1024 * 1024;

const input = z.object({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() });
export type ReadInput = z.infer<typeof input>;

export const read: FileTool<ReadInput> = {
  description:
    'Read a file as numbered lines (up to 2000 lines or 50 KB a call; offset is the first line, from 1), view an image, or list a folder.',
  input,
  run: ({ path, ...lines }, context) =>
    explainingFailures(path, async () => {
      const place = await existingPlace(path, context);
      const range = rangeOf(lines);
      if ((await stat(place.real)).isDirectory()) return listFolder(place, range);
      const output = await withFile(place, (file, size) => readFile(place.name, file, size, range, context));
      return place.inCheckout ? { ...output, path: place.name } : output;
    }),
};

type Chunks = AsyncIterable<Buffer> | Buffer[];

interface Range {
  first: number;
  count: number;
}

export function rangeOf({ offset, limit = PAGE_LINES }: Omit<ReadInput, 'path'>): Range {
  return { first: offset || 1, count: Math.min(limit, PAGE_LINES) };
}

async function readFile(
  name: string,
  file: FileHandle,
  size: number,
  range: Range,
  context: FileContext,
): Promise<ToolOutput> {
  const hash = createHash('sha256');
  if (size === 0)
    return { text: `${name} is empty.`, shown: { first: 1, last: 0, total: 0, sha256: hash.digest('hex') } };
  const head = await headOf(file);
  const mediaType = imageType(head);
  if (mediaType) return readImage(name, file, size, mediaType);
  if (isBinary(head)) {
    const foreign = foreignEncoding(head);
    const what = foreign ? `in ${foreign}, which read cannot take` : `binary (${size} bytes)`;
    throw new ToolError(`${name} is ${what}. Inspect it with bash.`);
  }
  const isDecodedWhole = isNotebookPath(name) || encodingOf(head) !== 'utf-8';
  if (size > (isDecodedWhole ? MAX_NOTEBOOK_BYTES : MAX_FILE_BYTES))
    throw new ToolError(`${name} is too large (${size} bytes). Look at parts of it with bash.`);

  const chunks = isDecodedWhole ? await decoded(name, file, hash) : streamed(file, hash, context.signal);
  const { shown, text } = await pageOf(name, chunks, range, context);
  return { text, shown: shown && { ...shown, sha256: hash.digest('hex') } };
}

async function decoded(name: string, file: FileHandle, hash: Hash): Promise<Buffer[]> {
  const bytes = await file.readFile();
  hash.update(bytes);
  return [Buffer.from(readableText(name, bytes) || '\n')];
}

async function* streamed(file: FileHandle, hash: Hash, signal: AbortSignal): AsyncGenerator<Buffer> {
  for await (const chunk of file.createReadStream({ start: 0, autoClose: false, signal })) {
    hash.update(chunk);
    yield chunk;
  }
}

/** One page of a text in UTF-8, and the lines that it shows whole. */
export async function pageOf(
  name: string,
  chunks: Chunks,
  range: Range,
  context: FileContext,
): Promise<{ text: string; shown?: Omit<Shown, 'sha256'> }> {
  const { first } = range;
  const { lines, total, firstLong, isValid } = await readLines(chunks, range, context);
  if (first > total)
    throw new ToolError(
      `offset ${first} is past the end of ${name}, whose last line is ${total}. There is no more to read.`,
    );
  // Redaction can shrink the start of a long line until it fits, and the rest of that line would go unseen.
  const page = fitPage(numbered(lines.slice(0, firstLong - first), first));
  if (page.length === 0) {
    const start = cutLine(lines[0] ?? '', CUT_LINE_CHARACTERS);
    const advice = `[Line ${first} is over 50 KB. See more of it with bash, using sed -n ${first}p and cut -c.]`;
    return { text: [...numbered([start], first), advice, ...footer('Lines', first, first, total)].join('\n') };
  }
  const last = first + page.length - 1;
  const warning = isValid ? [] : ['[This is not UTF-8 (perhaps Windows-1252): \ufffd stands for other bytes.]'];
  return {
    text: [...page, ...warning, ...footer('Lines', first, last, total)].join('\n'),
    shown: { first, last, total },
  };
}

interface Lines {
  /** From `first` on, redacted: as many as could fit in a page. */
  lines: string[];
  total: number;
  /** The first of them that was too long to keep whole. */
  firstLong: number;
  /** Whether they are UTF-8. */
  isValid: boolean;
}

async function readLines(chunks: Chunks, { first, count }: Range, { redact }: FileContext): Promise<Lines> {
  const from = Math.max(1, first - SECRET_MARGIN.lines);
  const kept: string[] = [];
  const found = { total: 0, firstLong: Infinity, isValid: true };
  let pageLines = 0;
  let pageBytes = 0;
  let marginBytes = 0;
  await splitRecords(chunks, { keepBytes: KEPT_LINE_BYTES }, (line) => {
    found.total += 1;
    if (found.total < from || marginBytes > SECRET_MARGIN.bytes) return true;
    kept.push(decodeLine(line));
    if (found.total < first) return true;
    if (pageLines < count && pageBytes < PAGE_BYTES) {
      pageLines += 1;
      pageBytes += line.length + 1;
      if (line.length >= KEPT_LINE_BYTES) found.firstLong = found.total;
      else found.isValid &&= isUtf8(line);
    } else {
      marginBytes += line.length + 1;
    }
    return true;
  });
  return { ...found, lines: (await redactLines(kept, redact)).slice(first - from, first - from + pageLines) };
}

async function listFolder({ real, name }: Place, { first, count }: Range): Promise<ToolOutput> {
  const entries = await readdir(real, { withFileTypes: true });
  const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort();
  if (names.length === 0) return { text: `${name} is an empty folder.` };
  if (first > names.length) {
    throw new ToolError(`offset ${first} is past the end of ${name}, which has ${names.length} entries.`);
  }
  const page = fitPage(names.slice(first - 1, first - 1 + count));
  return { text: [...page, ...footer('Entries', first, first + page.length - 1, names.length)].join('\n') };
}

function footer(unit: string, first: number, last: number, total: number): string[] {
  return last < total ? [`[${unit} ${first}-${last} of ${total}. Go on with offset ${last + 1}.]`] : [];
}
