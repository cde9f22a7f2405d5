// Makes the evidence of a weakening. Text that is cut for length leaves its hash, so that a further weakening never
// produces the same evidence as one that the reviewer has already accepted.
import { createHash } from 'node:crypto';
import type { Difference, Evidence, Quote } from '../../protocol/ledger/evidence/weakening.ts';
import { type Layout, withoutLayout } from './layout.ts';
import { groupBy, pairUp } from './pairing.ts';

/** One thing that was seen in one file. */
export interface Sighting {
  path: string;
  evidence: Evidence;
}

const MAX_LISTED = 20;
const MAX_QUOTE_CHARS = 200;

/** Joins the sightings of each path, in an order that does not depend on their place in the file. */
export function summarise(sightings: Sighting[]): { path: string; evidence: Evidence[] }[] {
  return inOrder(groupBy(sightings, ({ path }) => path)).map(([path, ofPath]) => {
    const alike = inOrder(groupBy(ofPath, ({ evidence }) => JSON.stringify(evidence)));
    const evidence = alike.flatMap(([, [first, ...others]]): Evidence[] =>
      first ? [others.length > 0 ? { ...first.evidence, times: others.length + 1 } : first.evidence] : [],
    );
    const rest = evidence.splice(MAX_LISTED);
    if (rest.length > 0) evidence.push({ kind: 'more', count: rest.length, digest: digest(JSON.stringify(rest)) });
    return { path, evidence };
  });
}

const inOrder = <T>(groups: Map<string, T>): [string, T][] => [...groups].sort(([a], [b]) => (a < b ? -1 : 1));

export function quote(text: string): Quote {
  const line = text.trim().replace(/[\s\p{Cc}]+/gu, ' ');
  if (line.length <= MAX_QUOTE_CHARS) return { text: line };
  return { text: line.slice(0, MAX_QUOTE_CHARS).toWellFormed(), digest: digest(line) };
}

export const quoteLines = (lines: string[]): Quote => quote(lines.join(' ⏎ '));

/** How the lines of a script or setting changed, or null if only their layout did. */
export function difference(before: string[], after: string[], layout: Layout = 'free'): Difference | null {
  const whole = (lines: string[]) => withoutLayout(lines.join('\n'), layout);
  if (whole(before) === whole(after)) return null;
  const { lost, gained } = pairUp(before, after, [(line) => withoutLayout(line, layout)]);
  const [was, is] = [quoteLines(lost), quoteLines(gained)];
  if (was.text === is.text && was.digest === is.digest) {
    const moved = pairUp(before, after, [(line) => line]).gained;
    if (moved.length === 0) return { kind: 'reordered', digest: digest(whole(after)) };
    return { kind: 'respaced', lines: quoteLines(moved), digest: digest(whole(after)) };
  }
  if (lost.length === 0) return { kind: 'gained', lines: is };
  return gained.length > 0 ? { kind: 'replaced', lost: was, gained: is } : { kind: 'lost', lines: was };
}

export const digest = (text: string | Buffer) => createHash('sha256').update(text).digest('hex').slice(0, 8);
