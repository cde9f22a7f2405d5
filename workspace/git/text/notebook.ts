// A Jupyter notebook as text for a model: its cells' sources and short outputs, without pictures.
import { z } from 'zod';
import { decodeText } from './text.ts';

export const CELL_HEADING = '#%% ';
/** Pictures make notebooks large, and one is parsed whole. */
export const MAX_NOTEBOOK_BYTES = 64 * 1024 * 1024;
const MAX_OUTPUT_LINES = 10;
const MAX_OUTPUT_LINE_CHARACTERS = 300;
const INLINE_PICTURE = /(data:image\/[\w+]+;base64,)[A-Za-z0-9+/=]{100,}/g;

const multiline = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))]);
const outputSchema = z.object({
  text: multiline.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  data: z.record(z.string(), z.unknown()).optional(),
});
const notebookSchema = z.object({
  nbformat: z.literal(4),
  cells: z.array(
    z.object({
      cell_type: z.enum(['code', 'markdown', 'raw']),
      source: multiline,
      // Tags can make a test runner skip a cell, or accept its failure.
      metadata: z.object({ tags: z.array(z.string()).optional() }).optional(),
      outputs: z.array(outputSchema).optional(),
    }),
  ),
});
export type Cell = z.infer<typeof notebookSchema>['cells'][number];

export function isNotebookPath(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

/** What a model is shown of a file that is not binary. A notebook that is malformed is shown as it is. */
export function readableText(path: string, bytes: Uint8Array): string {
  const text = decodeText(bytes);
  return cellsOf(path, text)?.map(cellText).join('') || text;
}

export function cellsOf(path: string, text: string): Cell[] | undefined {
  if (!isNotebookPath(path)) return undefined;
  try {
    return notebookSchema.safeParse(JSON.parse(text)).data?.cells;
  } catch {
    return undefined;
  }
}

export function cellText({ cell_type: type, source, metadata, outputs = [] }: Cell): string {
  const tags = metadata?.tags?.length ? ` ${JSON.stringify(metadata.tags)}` : '';
  const shown = type === 'markdown' ? source.replace(INLINE_PICTURE, '$1…') : source;
  const lines = [`${CELL_HEADING}${type} cell${tags}`, shown, ...shortened(outputs.flatMap(outputLines))];
  return `${lines.join('\n')}\n`;
}

function outputLines({ text, ename, evalue, data = {} }: z.infer<typeof outputSchema>): string[] {
  const { 'text/plain': plain, ...others } = data;
  const said = text ?? (ename === undefined ? multiline.safeParse(plain).data : `${ename}: ${evalue}`);
  return [...Object.keys(others).map((type) => `[${type}, not shown]`), ...(said?.trimEnd().split('\n') ?? [])];
}

/** No line is cut, since half a secret could no longer be recognised. */
function shortened(lines: string[]): string[] {
  const more = lines.length - MAX_OUTPUT_LINES;
  const kept = lines
    .slice(0, MAX_OUTPUT_LINES)
    .map((line) => (line.length > MAX_OUTPUT_LINE_CHARACTERS ? `[a line of ${line.length} characters]` : line));
  return [...kept, ...(more > 0 ? [`[${more} more lines]`] : [])].map((line) => `#out: ${line}`);
}
