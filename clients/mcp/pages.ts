// Hosts cut a long tool result, or swap it for a file's name. So what will not fit comes in further calls.
import { createHash } from 'node:crypto';

interface Page {
  texts: string[];
  /** How many of the given texts end on this page. */
  finished: number;
  /** Where the next page takes up a text that is longer than a page. */
  resume?: string;
}

/** As many whole texts as fit. Only a text that fits on no page is split. */
export function nextPage(texts: string[], resume: string | undefined, pageBytes: number): Page {
  const [first = '', ...others] = texts;
  // The digest matters for an outcome, which may be replaced between two calls: its successor is shown from the start.
  const digest = createHash('sha256').update(first).digest('hex').slice(0, 8);
  const start = Number(resume?.match(`^${digest}-(\\d+)$`)?.[1] ?? 0);
  const rest = first.slice(start);
  const head = headOf(rest, pageBytes);
  // A piece that begins inside a line is quoted, so that a model's text cannot look like a line that Hubo wrote.
  const shown = start && first[start - 1] !== '\n' ? `> …${head}` : head;
  if (head !== rest) return { texts: [shown], finished: 0, resume: `${digest}-${start + head.length}` };

  let room = pageBytes - sizeOf(head);
  const firstLeftOut = others.findIndex((text) => {
    room -= sizeOf(text);
    return room < 0;
  });
  const page = texts.length ? [shown, ...(firstLeftOut < 0 ? others : others.slice(0, firstLeftOut))] : [];
  return { texts: page, finished: page.length };
}

/** The longest start of `text` that fits, ending with a line if that wastes less than half of the page. */
function headOf(text: string, pageBytes: number): string {
  if (sizeOf(text) <= pageBytes) return text;
  let head = '';
  let room = pageBytes - sizeOf('');
  for (const character of text) {
    room -= sizeOf(character) - sizeOf('');
    if (room < 0) break;
    head += character;
  }
  const lineEnd = head.lastIndexOf('\n') + 1;
  return lineEnd > head.length / 2 ? head.slice(0, lineEnd) : head;
}

/** As JSON, which is how some hosts count it. */
export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
