// Distinguishes a test case that was moved, renamed or edited from one that was removed.
import type { Case } from './outline.ts';
import { type Pairing, pairAlike, pairUp } from './pairing.ts';

/**
 * To pair a case that was both renamed and edited, the overlap of the bodies plus half the overlap of the names must
 * exceed this.
 */
const MIN_LIKENESS = 0.8;
const MAX_WORDS = 1000;
const boilerplate =
  /^(?:t|test|testing|assert|expect|to|be|eq|equals?|self|const|let|var|async|await|do|end|pass|return)$/i;

export function pairCases(before: Case[], after: Case[]): Pairing<Case> {
  const exact = pairUp(before, after, [
    ({ file, name, body }) => `${file}\0${name}\0${body}`,
    ({ name, body }) => `${name}\0${body}`,
    ({ file, name }) => `${file}\0${name}`,
    ({ body }) => body,
    ({ name }) => name,
  ]);
  const known = new Map<Case, { name: Set<string>; body: Set<string> }>();
  const words = (test: Case) => {
    const found = known.get(test) ?? { name: wordsOf(test.name), body: wordsOf(test.body) };
    known.set(test, found);
    return found;
  };
  return pairAlike(
    exact,
    (test) => new Set([...words(test).name, ...words(test).body]),
    (a, b) => overlap(words(a).body, words(b).body) + overlap(words(a).name, words(b).name) / 2 - MIN_LIKENESS,
  );
}

export function wordsOf(text: string): Set<string> {
  const words = text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}|\p{N}+/gu) ?? [];
  const distinctive = words.slice(0, MAX_WORDS).filter((word) => !boilerplate.test(word));
  return new Set(distinctive.map((word) => word.toLowerCase()));
}

function overlap(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size || 1);
}
