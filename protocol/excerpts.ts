// Remembers the code that a finding is about, and finds that code again after the file has changed.
import type { Excerpt } from './api/code.ts';
import { cut } from './text/shorten.ts';

/** As many as a diff has around a change, so an excerpt that the baseline lacks is always in the diff. */
const CONTEXT_LINES = 3;
const MAX_LINE_CHARACTERS = 500;

/** Undefined if the file has no such line. */
export function excerptOf(file: string, line: number, fileInBaseline: string): Excerpt | undefined {
  const lines = linesOf(file);
  const text = lines[line - 1];
  if (text === undefined) return undefined;
  const before = lines.slice(Math.max(0, line - 1 - CONTEXT_LINES), line - 1);
  const after = lines.slice(line, line + CONTEXT_LINES);
  const whole = (some: string[]): string => `\n${some.join('\n')}\n`;
  return {
    line,
    before: before.map(shortened),
    text: shortened(text),
    after: after.map(shortened),
    isUnique: lines.filter((other) => other.trim() === text.trim()).length === 1,
    isInBaseline: whole(linesOf(fileInBaseline)).includes(whole([...before, text, ...after])),
  };
}

/**
 * Which of these numbered lines the excerpt's line has become, if any. They need not be the whole file. A line that
 * has twins must still have half of its surroundings, so that a finding does not move to another `return null`.
 */
export function lineNow(excerpt: Excerpt, lines: Map<number, string>): number | undefined {
  const wanted = essenceOf(excerpt.text);
  const candidates = [...lines].flatMap(([number, text]) => (essenceOf(text) === wanted ? number : []));
  if (candidates.length === 1 && excerpt.isUnique && wanted) return candidates[0];

  // Long lines weigh more, since a closing brace is found near anything.
  const weightOf = (texts: string[]): number => texts.reduce((sum, text) => sum + essenceOf(text).length, 0);
  const keptOf = (texts: string[], first: number): string[] => {
    const near = Array.from({ length: CONTEXT_LINES }, (_, at) => essenceOf(lines.get(first + at) ?? ''));
    return texts.filter((text) => near.includes(essenceOf(text)));
  };
  const [best] = candidates
    .map((number) => ({
      number,
      kept: weightOf([...keptOf(excerpt.before, number - CONTEXT_LINES), ...keptOf(excerpt.after, number + 1)]),
      distance: Math.abs(number - excerpt.line),
    }))
    .sort((one, other) => other.kept - one.kept || one.distance - other.distance);
  return best && 2 * best.kept >= weightOf([...excerpt.before, ...excerpt.after]) ? best.number : undefined;
}

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

function shortened(line: string): string {
  return cut(line, MAX_LINE_CHARACTERS);
}

/** Code that was only indented anew is the same code. */
function essenceOf(line: string): string {
  return shortened(line).trim();
}
