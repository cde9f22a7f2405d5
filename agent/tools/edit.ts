import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { ToolError } from '../../service/errors.ts';
import { LARGEST_EDITED_BYTES, replaceFile, withFile } from '../../workspace/checkout/confined-files.ts';
import { existingPlace, explainingFailures, writablePlace } from '../../workspace/checkout/confined-paths.ts';
import {
  type Cell,
  cellsOf,
  isNotebookPath,
  MAX_NOTEBOOK_BYTES,
  readableText,
} from '../../workspace/git/text/notebook.ts';
import { decodeText, encodingOf, foreignEncoding, fromUnits, toUnits } from '../../workspace/git/text/text.ts';
import { firstLinesOf, withSources } from './edit-notebook.ts';
import { excerpt, lineNumber, nearestLines } from './excerpt.ts';
import { lookAlikeMiss } from './look-alikes.ts';
import { findSpans, type Span, splice } from './splice.ts';
import type { FileContext, FileTool, ToolOutput } from './tool.ts';

const MAX_LISTED_MATCHES = 20;
const MAX_REPLACEMENTS = 100_000;

const input = z.object({
  path: z.string(),
  oldText: z.string(),
  newText: z.string(),
  replaceAll: z.boolean().optional(),
});
type Input = z.infer<typeof input>;

export const edit: FileTool<Input> = {
  description:
    'Replace oldText in a file. It must match exactly (without the line numbers of read), and only once unless replaceAll. Line ends are kept.',
  input,
  run: (request, context) => explainingFailures(request.path, () => applyEdit(request, context)),
};

/** A stretch of text in which a match may lie: a whole file, or one cell of a notebook. */
interface Part {
  text: string;
  firstLine: number;
}

interface Edited {
  bytes: Buffer;
  count: number;
  /** Where the first replacement begins. Unknown for an edit to the JSON of a notebook. */
  line: number | undefined;
}

async function applyEdit(request: Input, context: FileContext): Promise<ToolOutput> {
  const { path, oldText, newText } = request;
  if (oldText === '') throw new ToolError('oldText is empty. Quote the text to replace, or use write for a new file.');
  if (oldText === newText) throw new ToolError('oldText and newText are the same, so nothing would change.');
  const place = await writablePlace(path, context);
  await existingPlace(path, context);
  const { name } = place;
  const before = await withFile(place, (file, size) => {
    if (size > largestOf(name)) throw new ToolError(`${name} is over ${limitOf(name)}. Change it with bash.`);
    return file.readFile();
  });

  const named = { ...request, path: name };
  const cells = isUtf8(before) ? cellsOf(name, decodeText(before)) : undefined;
  const edited = cells ? editNotebook(before, cells, named) : editBytes(before, named);
  if (!edited) throw new ToolError(await explainNoMatch(name, before, oldText, context));
  if (edited.bytes.equals(before)) throw new ToolError(`${name} already has newText there, so nothing would change.`);
  context.signal.throwIfAborted();
  await replaceFile(place, edited.bytes);
  // The model has just written the new text, and every later call would pay for an echo of it.
  const places = edited.count > 1 ? ` in ${edited.count} places, the first` : '';
  return { text: `Edited ${name}${edited.line ? `${places} at line ${edited.line}` : ''}.`, path: name };
}

function editBytes(before: Buffer, request: Input): Edited | undefined {
  const encoding = encodingOf(before);
  const asUnits = (text: string): string => (encoding === 'utf-8' ? Buffer.from(text).toString('latin1') : text);
  const text = toUnits(before, encoding);
  const inUnits = { ...request, oldText: asUnits(request.oldText), newText: asUnits(request.newText) };
  const replaced = replaceIn([{ text, firstLine: 1 }], inUnits);
  if (!replaced) return undefined;
  if (/[^\0-\x7f]/.test(request.newText) && hasLegacyEncoding(before)) {
    throw new ToolError(
      `${request.path} is not UTF-8 (perhaps Windows-1252), and newText is not plain ASCII, so the file would hold two encodings. Use escapes, or bash with iconv.`,
    );
  }
  const oddByte = before.subarray(encoding === 'utf-8' ? before.length : 2 * text.length);
  return { ...replaced, bytes: Buffer.concat([fromUnits(replaced.texts.get(0) ?? text, encoding), oddByte]) };
}

/** Text that is in no cell may still be in the JSON around them, which is how metadata is changed. */
function editNotebook(before: Buffer, cells: Cell[], request: Input): Edited | undefined {
  const firstLines = firstLinesOf(cells);
  const parts = cells.map(({ source }, at) => ({ text: source, firstLine: firstLines[at] ?? 1 }));
  const replaced = replaceIn(parts, request);
  if (replaced) return { ...replaced, bytes: Buffer.from(withSources(before.toString(), replaced.texts)) };
  const raw = editBytes(before, request);
  if (raw && !cellsOf(request.path, decodeText(raw.bytes))) {
    throw new ToolError(`oldText is in the JSON of ${request.path}, and this edit would leave no valid notebook.`);
  }
  return raw && { ...raw, line: undefined };
}

/** Gives the new text of each part that has a match, by its index. */
function replaceIn(
  parts: Part[],
  request: Input,
): (Omit<Edited, 'bytes'> & { texts: Map<number, string> }) | undefined {
  const { path: name, oldText, newText, replaceAll } = request;
  const found = parts.map((part) => ({ ...part, spans: matchesIn(part.text, request) }));
  const count = found.reduce((sum, { spans }) => sum + spans.length, 0);
  const lines = found.flatMap(({ text, firstLine, spans }) =>
    spans.slice(0, MAX_LISTED_MATCHES).map(({ start }) => firstLine - 1 + lineNumber(text, start)),
  );
  if (count === 0) return undefined;
  // Taking the first of several matches could change the wrong function and still report success.
  if (count > 1 && !replaceAll) {
    const listed = lines.slice(0, MAX_LISTED_MATCHES).join(', ') + (count > MAX_LISTED_MATCHES ? ' and more' : '');
    throw new ToolError(
      `oldText matches ${name} at lines ${listed}. Add nearby lines to select one, or set replaceAll.`,
    );
  }
  if (count > MAX_REPLACEMENTS) {
    throw new ToolError(`oldText matches ${name} over ${MAX_REPLACEMENTS} times. Change it with bash.`);
  }
  const length = parts.reduce((sum, { text }) => sum + text.length, count * (newText.length - oldText.length));
  if (length > largestOf(name))
    throw new ToolError(`${name} would grow to over ${limitOf(name)}. Change it with bash.`);
  const texts = new Map<number, string>();
  for (const [at, { text, spans }] of found.entries()) {
    if (spans.length) texts.set(at, splice(text, spans, oldText, newText));
  }
  return { texts, count, line: lines[0] };
}

function matchesIn(text: string, { oldText, replaceAll }: Input): Span[] {
  const spans: Span[] = [];
  for (const span of findSpans(text, oldText, { overlapping: !replaceAll })) {
    if (spans.push(span) > (replaceAll ? MAX_REPLACEMENTS : MAX_LISTED_MATCHES)) break;
  }
  return spans;
}

function largestOf(name: string): number {
  return isNotebookPath(name) ? MAX_NOTEBOOK_BYTES : LARGEST_EDITED_BYTES;
}

function limitOf(name: string): string {
  return `${largestOf(name) / 2 ** 20} MiB`;
}

/** A UTF-8 file with a damaged character has whole ones too. */
function hasLegacyEncoding(file: Buffer): boolean {
  if (encodingOf(file) !== 'utf-8' || isUtf8(file)) return false;
  const others = decodeText(file).replace(/[\0-\x7f]/g, '');
  return others.replaceAll('\ufffd', '').length < others.length / 2;
}

async function explainNoMatch(name: string, file: Buffer, oldText: string, context: FileContext): Promise<string> {
  const miss = `oldText is not in ${name}.`;
  const foreign = foreignEncoding(file);
  if (foreign) return `${name} is in ${foreign}, which edit cannot take. Use bash with iconv.`;
  if (oldText.includes('[REDACTED: ')) {
    return `${miss} A [REDACTED] marker stands for a secret and is not in the file. Quote only the text beside it.`;
  }
  if (/[^\0-\x7f]/.test(oldText) && encodingOf(file) === 'utf-8' && !isUtf8(file)) {
    return `${miss} The file is not UTF-8 (perhaps Windows-1252), and \ufffd stands for other bytes. Quote only the text beside it, or use bash.`;
  }
  const text = readableText(name, file);
  if (isNotebookPath(name) && text.includes(oldText)) {
    return `oldText must lie within the source of one cell of ${name}. Add, move or remove cells with bash.`;
  }
  const lookAlike = lookAlikeMiss(text, oldText);
  if (lookAlike) return `${miss} ${lookAlike} Copy that character, or quote only the text beside it.`;
  const near = nearestLines(text, oldText);
  if (!near) return `${miss} Read the file again, and copy the text exactly.`;
  const hint = near.onlyWhitespaceDiffers ? 'Only whitespace differs from' : 'The nearest text is at';
  return `${miss} ${hint} line ${near.first}. Copy it exactly:\n${await excerpt(text, near.first, near.last, context)}`;
}
