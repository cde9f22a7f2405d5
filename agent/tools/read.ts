import { type FileHandle, readdir, stat } from 'node:fs/promises';
import { z } from 'zod';
import { ToolError } from '../../service/errors.ts';
import { headOf, withFile } from '../../workspace/checkout/confined-files.ts';
import { existingPlace, explainingFailures, type Place } from '../../workspace/checkout/confined-paths.ts';
import { isBinary } from '../../workspace/git/text.ts';
import { imageType, readImage } from './image.ts';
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
import type { FileContext, FileTool, ToolOutput } from './tool.ts';

const PAGE_LINES = 2000;
const CUT_LINE_CHARACTERS = 2000;
/** File size is limited because the whole file is scanned to count its lines. */
const MAX_FILE_BYTES = 256 * 1024 * 1024;

const input = z.object({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() });

export const read: FileTool<z.infer<typeof input>> = {
  description:
    'Read a file as numbered lines (up to 2000 lines or 50 KB a call; offset is the first line, from 1), view an image, or list a folder.',
  input,
  run: ({ path, offset, limit = PAGE_LINES }, context) =>
    explainingFailures(path, async () => {
      const place = await existingPlace(path, context);
      const range = { first: offset || 1, count: Math.min(limit, PAGE_LINES) };
      if ((await stat(place.real)).isDirectory()) return listFolder(place, range);
      const output = await withFile(place, (file, size) => readFile(place.name, file, size, range, context));
      return place.inCheckout ? { ...output, path: place.name } : output;
    }),
};

interface Range {
  first: number;
  count: number;
}

async function readFile(
  name: string,
  file: FileHandle,
  size: number,
  range: Range,
  context: FileContext,
): Promise<ToolOutput> {
  if (size === 0) return { text: `${name} is empty.`, shown: { first: 1, last: 0, total: 0 } };
  const head = await headOf(file);
  const mediaType = imageType(head);
  if (mediaType) return readImage(name, file, size, mediaType);
  if (isBinary(head)) throw new ToolError(`${name} is binary (${size} bytes). Inspect it with bash.`);
  if (size > MAX_FILE_BYTES)
    throw new ToolError(`${name} is too large (${size} bytes). Look at parts of it with bash.`);

  const { first } = range;
  const { lines, total } = await readPage(file, range, context);
  if (first > total)
    throw new ToolError(
      `offset ${first} is past the end of ${name}, whose last line is ${total}. There is no more to read.`,
    );
  const page = fitPage(numbered(lines, first));
  if (page.length === 0) {
    const start = cutLine(lines[0] ?? '', CUT_LINE_CHARACTERS);
    const advice = `[Line ${first} is over 50 KB. See more of it with bash, using sed -n ${first}p and cut -c.]`;
    return { text: [...numbered([start], first), advice, ...footer('Lines', first, first, total)].join('\n') };
  }
  const last = first + page.length - 1;
  return { text: [...page, ...footer('Lines', first, last, total)].join('\n'), shown: { first, last, total } };
}

/** The redacted lines from `first` that could fit in a page, and how many the file has. */
async function readPage(
  file: FileHandle,
  { first, count }: Range,
  { redact, signal }: FileContext,
): Promise<{ lines: string[]; total: number }> {
  const from = Math.max(1, first - SECRET_MARGIN.lines);
  const kept: string[] = [];
  let total = 0;
  let pageLines = 0;
  let pageBytes = 0;
  let marginBytes = 0;
  const chunks = file.createReadStream({ start: 0, autoClose: false, signal });
  await splitRecords(chunks, { keepBytes: PAGE_BYTES + SECRET_MARGIN.bytes }, (line) => {
    total += 1;
    if (total < from || marginBytes > SECRET_MARGIN.bytes) return true;
    kept.push(decodeLine(line));
    if (total < first) return true;
    if (pageLines < count && pageBytes < PAGE_BYTES) {
      pageLines += 1;
      pageBytes += line.length + 1;
    } else {
      marginBytes += line.length + 1;
    }
    return true;
  });
  return { lines: (await redactLines(kept, redact)).slice(first - from, first - from + pageLines), total };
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
