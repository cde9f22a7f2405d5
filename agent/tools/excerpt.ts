// Shows the lines that most resemble an `oldText` that was not found.
import { distance } from 'fastest-levenshtein';
import { cutLine, numbered, redactLines, SECRET_MARGIN } from './lines.ts';
import type { FileContext } from './tool.ts';

const CONTEXT_LINES = 4;
const LINES_AT_EACH_END = 12;
const LINE_CHARACTERS = 500;
/** Lines are compared by their start, which bounds the time of a search. */
const COMPARED_CHARACTERS = 100;

export async function excerpt(file: string, first: number, last: number, { redact }: FileContext): Promise<string> {
  const from = Math.max(1, first - CONTEXT_LINES);
  const marginFrom = Math.max(1, from - SECRET_MARGIN.lines);
  const around = linesOf(file).slice(marginFrom - 1, last + CONTEXT_LINES + SECRET_MARGIN.lines);
  const redacted = (await redactLines(around, redact)).slice(from - marginFrom, last + CONTEXT_LINES - marginFrom + 1);
  const lines = numbered(redacted, from).map((line) => cutLine(line, LINE_CHARACTERS));
  if (lines.length > 2 * LINES_AT_EACH_END + 1)
    lines.splice(LINES_AT_EACH_END, lines.length - 2 * LINES_AT_EACH_END, '…');
  return lines.join('\n');
}

export function lineNumber(text: string, position: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < position; at = text.indexOf('\n', at + 1)) line += 1;
  return line;
}

interface Nearest {
  first: number;
  last: number;
  onlyWhitespaceDiffers: boolean;
}

export function nearestLines(file: string, text: string): Nearest | undefined {
  const lines = linesOf(file).map(withoutWhitespace);
  const wanted = text.trim().split('\n').map(withoutWhitespace);
  const from = (index: number, onlyWhitespaceDiffers: boolean): Nearest => {
    return { first: index + 1, last: index + wanted.length, onlyWhitespaceDiffers };
  };

  const position = text.trim() ? lines.join('').indexOf(wanted.join('')) : -1;
  if (position >= 0) {
    let passed = 0;
    const reaches = (line: string): boolean => {
      passed += line.length;
      return passed > position;
    };
    return from(lines.findIndex(reaches), true);
  }

  // The longest line is the least likely to resemble another line by chance.
  const longest = wanted.reduce((a, b) => (b.length > a.length ? b : a));
  const anchor = longest.slice(0, COMPARED_CHARACTERS);
  let best = { index: -1, edits: anchor.length / 2 };
  for (const [index, line] of lines.entries()) {
    const start = line.slice(0, COMPARED_CHARACTERS);
    if (Math.abs(start.length - anchor.length) >= best.edits) continue;
    const edits = distance(start, anchor);
    if (edits < best.edits) best = { index, edits };
  }
  return best.index < 0 ? undefined : from(Math.max(0, best.index - wanted.indexOf(longest)), false);
}

function linesOf(file: string): string[] {
  return file.replace(/\r?\n$/, '').split(/\r?\n/);
}

function withoutWhitespace(text: string): string {
  return text.replace(/\s+/g, '');
}
