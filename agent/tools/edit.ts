import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { ToolError } from '../../service/errors.ts';
import { LARGEST_EDITED_BYTES, replaceFile, withFile } from '../../workspace/checkout/confined-files.ts';
import { existingPlace, explainingFailures, writablePlace } from '../../workspace/checkout/confined-paths.ts';
import { excerpt, lineNumber, nearestLines } from './excerpt.ts';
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

async function applyEdit({ path, oldText, newText, replaceAll }: Input, context: FileContext): Promise<ToolOutput> {
  if (oldText === '') throw new ToolError('oldText is empty. Quote the text to replace, or use write for a new file.');
  if (oldText === newText) throw new ToolError('oldText and newText are the same, so nothing would change.');
  const place = await writablePlace(path, context);
  await existingPlace(path, context);
  const { name } = place;
  const before = await withFile(place, (file, size) => {
    if (size > LARGEST_EDITED_BYTES) throw new ToolError(`${name} is over 10 MiB. Change it with bash.`);
    return file.readFile();
  });

  const source = before.toString('latin1');
  const [wanted, replacement] = [asBytes(oldText), asBytes(newText)];
  const spans = replaceAll ? everyMatch(name, source, wanted) : onlyMatch(name, source, wanted);
  if (spans.length === 0) throw new ToolError(await explainNoMatch(name, before, oldText, context));
  if (source.length + spans.length * (replacement.length - wanted.length) > LARGEST_EDITED_BYTES) {
    throw new ToolError(`${name} would grow to over 10 MiB. Change it with bash.`);
  }
  const { result, spans: replaced } = splice(source, spans, wanted, replacement);
  if (result === source) throw new ToolError(`${name} already has newText there, so nothing would change.`);

  const after = Buffer.from(result, 'latin1');
  const [{ start, end }] = replaced as [Span];
  const shown = await excerpt(after, lineNumber(after, start), lineNumber(after, Math.max(start, end - 1)), context);
  context.signal.throwIfAborted();
  await replaceFile(place, after);
  const places = spans.length > 1 ? ` in ${spans.length} places. The first` : '';
  return { text: `Edited ${name}${places}:\n${shown}`, path: name };
}

function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

// Taking the first of several matches could change the wrong function and still report success.
function onlyMatch(name: string, source: string, wanted: string): Span[] {
  const spans: Span[] = [];
  for (const span of findSpans(source, wanted)) if (spans.push(span) > MAX_LISTED_MATCHES) break;
  if (spans.length < 2) return spans;
  const bytes = Buffer.from(source, 'latin1');
  const lines = spans.slice(0, MAX_LISTED_MATCHES).map(({ start }) => lineNumber(bytes, start));
  const more = spans.length > MAX_LISTED_MATCHES ? ' and more' : '';
  throw new ToolError(
    `oldText matches ${name} at lines ${lines.join(', ')}${more}. Add nearby lines to select one, or set replaceAll.`,
  );
}

function everyMatch(name: string, source: string, wanted: string): Span[] {
  const spans: Span[] = [];
  for (const span of findSpans(source, wanted, { overlapping: false })) {
    if (spans.push(span) > MAX_REPLACEMENTS) {
      throw new ToolError(`oldText matches ${name} over ${MAX_REPLACEMENTS} times. Change it with bash.`);
    }
  }
  return spans;
}

async function explainNoMatch(name: string, file: Buffer, oldText: string, context: FileContext): Promise<string> {
  const miss = `oldText is not in ${name}.`;
  if (oldText.includes('[REDACTED: ')) {
    return `${miss} A [REDACTED] marker stands for a secret and is not in the file. Quote only the text beside it.`;
  }
  if (oldText.includes('\ufffd') && !isUtf8(file)) {
    return `${miss} The file is not UTF-8, and \ufffd stands for other bytes. Quote only the text beside it, or use bash.`;
  }
  const near = nearestLines(file, oldText);
  if (!near) return `${miss} Read the file again, and copy the text exactly.`;
  const hint = near.onlyWhitespaceDiffers ? 'Only whitespace differs from' : 'The nearest text is at';
  return `${miss} ${hint} line ${near.first}. Copy it exactly:\n${await excerpt(file, near.first, near.last, context)}`;
}
