// Finds and replaces text in a file without touching another byte.
// A file's string holds one character for each of its code units, so that any encoding survives.

export interface Span {
  start: number;
  end: number;
}

/** Yields each match of `wanted` in order. Unless it contains a CR, its LF also matches CRLF. */
export function* findSpans(source: string, wanted: string, { overlapping } = { overlapping: true }): Generator<Span> {
  const isExact = wanted.includes('\r');
  const searched = isExact ? source : source.replaceAll('\r\n', '\n');
  const advance = isExact ? (from: number, count: number) => from + count : advanceIn(source);
  const step = overlapping ? 1 : wanted.length;
  let start = 0;
  let previous = 0;
  for (let at = searched.indexOf(wanted); at >= 0; at = searched.indexOf(wanted, at + step)) {
    start = advance(start, at - previous);
    previous = at;
    yield { start, end: advance(start, wanted.length) };
  }
}

/** Advances by `count` characters, counting a CRLF as one. */
function advanceIn(source: string): (from: number, count: number) => number {
  return (from, count) => {
    let position = from;
    for (let left = count; left > 0; left -= 1) position += source.startsWith('\r\n', position) ? 2 : 1;
    return position;
  };
}

/** Gives the new file. `spans` are in order and do not overlap. */
export function splice(source: string, spans: Span[], oldText: string, newText: string): string {
  const replace = replacer(source, oldText, newText);
  let result = '';
  let position = 0;
  for (const span of spans) {
    result += source.slice(position, span.start) + replace(span);
    position = span.end;
  }
  return result + source.slice(position);
}

/**
 * The common prefix and suffix of both texts keep their line endings. Inserted lines use the ending of the line they
 * join.
 */
function replacer(source: string, oldText: string, newText: string): (span: Span) => string {
  if (oldText.includes('\r') || newText.includes('\r')) return () => newText;
  const shorter = Math.min(oldText.length, newText.length);
  let head = 0;
  while (head < shorter && oldText[head] === newText[head]) head += 1;
  let tail = 0;
  while (head + tail < shorter && oldText.at(-1 - tail) === newText.at(-1 - tail)) tail += 1;
  const inserted = newText.slice(head, newText.length - tail);
  const withCrlf = inserted.replaceAll('\n', '\r\n');

  const advance = advanceIn(source);
  const lastNewline = source.lastIndexOf('\n');
  let newline = -1;
  return ({ start, end }) => {
    const from = advance(start, head);
    const to = advance(from, oldText.length - head - tail);
    if (newline < from) newline = from > lastNewline ? lastNewline : source.indexOf('\n', from);
    return source.slice(start, from) + (source[newline - 1] === '\r' ? withCrlf : inserted) + source.slice(to, end);
  };
}
