import { closeSync, constants, openSync, readSync } from 'node:fs';
import { z } from 'zod';
import { existingPlace, explainingFailures } from '../../workspace/checkout/confined-paths.ts';
import { isBinary, PROBE_BYTES } from '../../workspace/git/text/text.ts';
import { cutLine, decodeLine, fitPage, redactLines } from './lines.ts';
import { globFilter, nameOf, ripgrep } from './ripgrep.ts';
import type { FileContext, FileTool, ToolOutput } from './tool.ts';

const MAX_MATCHES = 100;
const MAX_CONTEXT_LINES = 20;
const LINE_CHARACTERS = 500;
/** More of a line is kept than is shown, so that a secret that begins in the shown part is still recognised. */
const KEPT_LINE_CHARACTERS = 8192;

const input = z.object({
  pattern: z.string(),
  path: z.string().optional(),
  glob: z.string().optional(),
  literal: z.boolean().optional(),
  ignoreCase: z.boolean().optional(),
  context: z.int().min(0).optional(),
});
type Input = z.infer<typeof input>;

export const grep: FileTool<Input> = {
  description:
    'Search contents with a ripgrep regex: up to 100 matching lines, with context lines around each. Skips ignored files unless path names them.',
  input,
  run: (request, context) => explainingFailures(request.path ?? '.', () => search(request, context)),
};

interface Hit {
  /** Unknown for a line too long to parse. */
  line: number | undefined;
  isMatch: boolean;
  text: string;
}

async function search(request: Input, context: FileContext): Promise<ToolOutput> {
  const place = await existingPlace(request.path ?? '.', context);
  const isWanted = globFilter(request.glob ?? '*', place, context);
  const hitsByFile = new Map<string, Hit[]>();
  let hits: Hit[] | undefined;
  let matches = 0;
  await ripgrep({ place, options: optionsOf(request) }, context, (json) => {
    const { type, data } = parseRecord(json);
    if (type === 'begin') {
      const path = textOf(data.path);
      hits = isWanted(path) && (path === place.real || !isBinaryFile(data.path)) ? [] : undefined;
      if (hits) hitsByFile.set(nameOf(path, place, context), hits);
    } else if (hits && (type === 'match' || type === 'context')) {
      if (type === 'match') matches += 1;
      if (matches > MAX_MATCHES) return false;
      const text = textOf(data.lines).slice(0, KEPT_LINE_CHARACTERS);
      hits.push({ line: data.line_number, isMatch: type === 'match', text });
    }
    return true;
  });
  if (matches === 0) return { text: 'No matches.' };

  const files = [...hitsByFile].filter(([, found]) => found.length > 0).sort(([a], [b]) => (a < b ? -1 : 1));
  const lines = (await Promise.all(files.map(([name, found]) => describe(name, found, context)))).flat();
  const page = fitPage(lines);
  if (matches > MAX_MATCHES || page.length < lines.length) {
    page.push('[There are more matches. Narrow the pattern, path or glob.]');
  }
  return { text: page.join('\n') };
}

function optionsOf({ pattern, glob = '', literal, ignoreCase, context = 0 }: Input): string[] {
  const options = ['--json', '--crlf', `--context=${Math.min(context, MAX_CONTEXT_LINES)}`, `--regexp=${pattern}`];
  // ripgrep would pass over source with a stray NUL in silence. The count bounds what a binary file can print.
  options.push('--text', `--max-count=${MAX_MATCHES + 1}`);
  if (literal) options.push('--fixed-strings');
  if (ignoreCase) options.push('--ignore-case');
  // A glob such as `*.ts` is passed as a file type, so ripgrep skips other files and still leaves out ignored ones.
  const ending = /\*\.\w+$/.exec(glob)?.[0];
  if (ending && !glob.startsWith('!')) options.push(`--type-add=wanted:${ending}`, '--type=wanted');
  return options;
}

/** ripgrep encodes text that is not UTF-8 as base64. */
type Text = { text: string } | { bytes: string };

interface JsonRecord {
  type: 'begin' | 'match' | 'context' | 'end' | 'summary';
  data: { path?: Text; lines?: Text; line_number?: number };
}

function parseRecord(json: string): JsonRecord {
  try {
    return JSON.parse(json);
  } catch {
    const type = json.startsWith('{"type":"match"') ? 'match' : 'context';
    return { type, data: { lines: { text: '[a line too long to show]' } } };
  }
}

function bytesOf(value: Text = { text: '' }): Buffer {
  return 'text' in value ? Buffer.from(value.text) : Buffer.from(value.bytes, 'base64');
}

function textOf(value?: Text): string {
  return decodeLine(bytesOf(value));
}

function isBinaryFile(path?: Text): boolean {
  // A command may have put a link or a pipe in its place since ripgrep read it.
  const file = openSync(bytesOf(path), constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const head = Buffer.alloc(PROBE_BYTES);
  try {
    return isBinary(head.subarray(0, readSync(file, head)));
  } finally {
    closeSync(file);
  }
}

async function describe(name: string, hits: Hit[], { redact }: FileContext): Promise<string[]> {
  const texts = await redactLines(
    hits.map(({ text }) => text),
    redact,
  );
  const rows = hits.map(({ line = '?', isMatch }, at) => `${line}${isMatch ? ':' : '-'}${texts[at]}`);
  return [name, ...rows.map((row) => cutLine(row, LINE_CHARACTERS))];
}
