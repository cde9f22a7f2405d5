// Fits the transcript's text to a terminal. A pipe gets it as it is.
import wrapAnsi from 'wrap-ansi';
import { paint, type Style } from './style.ts';

const MAX_COLUMNS = 120;
const MIN_COLUMNS = 20;
const ITEM_HEADING = /^[RHFC][\d.]+( · |$)/;

// Text from a user or a model never begins a line, so these match only what Hubo wrote.
const LINE_STYLES: [RegExp, Style][] = [
  [/^\[(Work agent|Main reviewer) /, ['bold', 'cyan']],
  [/^\[Review /, ['bold', 'magenta']],
  [/^\[/, 'bold'],
  [/^(CLEAR|Outcome: agreed)/, ['bold', 'green']],
  [/^(FINDINGS|Outcome: waiting|Waiting for|Limitations:)/, ['bold', 'yellow']],
  [/^Outcome: (failed|cancelled)/, ['bold', 'red']],
  [/^[RHFC][\d.]+ · (critical|high)/, ['bold', 'red']],
  [ITEM_HEADING, 'bold'],
  [/^Files read/, 'dim'],
];

/** Writes text that is already sanitised, such as that of `entryText`, and ends the line. */
export function print(stream: NodeJS.WriteStream, text: string): void {
  const fitted = stream.isTTY ? text.split('\n').map((line) => fitLine(stream, line)) : [text];
  stream.write(`${fitted.join('\n')}\n`);
}

/** The start of a line, cut to so many columns. */
export function truncate(line: string, columns: number): string {
  const cut = (width: number): string[] =>
    wrapAnsi(line, width, { hard: true, wordWrap: false, trim: false }).split('\n');
  return cut(Math.max(columns, 2)).length > 1 ? `${cut(Math.max(columns - 1, 1))[0]}…` : line;
}

export function columnsOf(stream: NodeJS.WriteStream): number {
  return Math.max(stream.columns || 80, MIN_COLUMNS);
}

/** The width that `print` wraps text to. */
export function widthOf(stream: NodeJS.WriteStream): number {
  return Math.min(columnsOf(stream), MAX_COLUMNS);
}

// A line that the terminal itself wrapped could put a model's text in the first column, where it looks like a label.
function fitLine(stream: NodeJS.WriteStream, line: string): string {
  const style = LINE_STYLES.find(([pattern]) => pattern.test(line))?.[1];
  const [, margin = '', body = ''] = /^( *> |- | {2}[a-z]\) |)(.*)$/s.exec(line) ?? [];
  const indent = margin.includes('>') ? margin : ' '.repeat(margin.length || (ITEM_HEADING.test(line) ? 2 : 0));
  const width = widthOf(stream) - indent.length;
  const rows = wrap(body.replaceAll('\t', '  '), width);
  const text = margin + rows.join(`\n${indent}`);
  return style ? paint(stream, style, text) : text;
}

/** Keeps the indentation of code, which wrap-ansi would either trim or carry into the next row. */
function wrap(text: string, width: number): string[] {
  const rows = wrapAnsi(text, width, { hard: true, trim: false }).split('\n');
  return rows.map((row, index) => (index ? row.replace(/^ /, '') : row));
}
