// Formats the evidence of a weakening. Text that is cut for length is replaced by its hash, so that a further weakening
// never produces the same evidence as one that the reviewer has already accepted.
import { createHash } from 'node:crypto';
import { type Layout, withoutLayout } from './layout.ts';
import { groupBy, pairUp } from './pairing.ts';

export interface Weakening {
  path: string;
  evidence: string;
}

const MAX_LINES = 20;
const MAX_QUOTE_CHARS = 200;

/** Joins the weakenings of each path, in an order that does not depend on their place in the file. */
export function summarise(weakenings: Weakening[]): Weakening[] {
  return [...groupBy(weakenings, ({ path }) => path)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, ofPath]) => {
      const lines = [...groupBy(ofPath, ({ evidence }) => evidence)]
        .map(([line, { length }]) => (length > 1 ? `${line} (${length} times)` : line))
        .sort();
      const rest = lines.splice(MAX_LINES);
      if (rest.length > 0) lines.push(`And ${rest.length} more (${digest(rest.join('\n'))})`);
      return { path, evidence: lines.join('\n') };
    });
}

export function quote(text: string): string {
  const line = text.trim().replace(/[\s\p{Cc}]+/gu, ' ');
  if (line.length <= MAX_QUOTE_CHARS) return `\`${line}\``;
  return `\`${line.slice(0, MAX_QUOTE_CHARS).toWellFormed()}…\` (${digest(line)})`;
}

/** How the lines of a script or setting changed, or null if only their layout did. */
export function difference(before: string[], after: string[], layout: Layout = 'free'): string | null {
  const whole = (lines: string[]) => withoutLayout(lines.join('\n'), layout);
  if (whole(before) === whole(after)) return null;
  const { lost, gained } = pairUp(before, after, [(line) => withoutLayout(line, layout)]);
  const [was, is] = [quote(lost.join(' ⏎ ')), quote(gained.join(' ⏎ '))];
  if (was === is) {
    // A quotation shows neither spacing nor order.
    const moved = pairUp(before, after, [(line) => line]).gained;
    const what = moved.length > 0 ? `the spacing of ${quote(moved.join(' ⏎ '))} differs` : 'its lines were reordered';
    return `${what} (${digest(whole(after))})`;
  }
  if (lost.length > 0) return gained.length > 0 ? `${was} became ${is}` : `lost ${was}`;
  return `gained ${is}`;
}

export const digest = (text: string | Buffer) => createHash('sha256').update(text).digest('hex').slice(0, 8);
