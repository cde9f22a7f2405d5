// How one test runner's summaries are recognised and read.

import type { TestCounts } from '../../protocol/ledger/evidence/test-counts.ts';

/** `unknown`: tests may have run, but the output does not say how many. Null: the match was no summary after all. */
export type Reading = TestCounts | 'unknown' | null;

export interface Runner {
  /** It has the flags `gm`. */
  summary: RegExp;
  /** The line that opens a run, with the flags `gm`. Between it and the run's summary, all is what tests printed. */
  opening?: RegExp;
  /** Something else that the output must hold, where the summary alone is too plain to trust. */
  evidence?: RegExp;
  /** It prints a summary for each package or module and no total, so the end of its output is not enough. */
  isInParts?: boolean;
  /** `before` is the text since this runner's last summary. */
  read(summary: string, before: string): Reading;
}

export const NO_TESTS: TestCounts = { passed: 0, failed: 0, skipped: 0 };

/** For a message that says that no test was found. */
export function foundNone(summary: RegExp): Runner {
  return { summary, read: () => NO_TESTS };
}

/** The sum of the numbers that stand before these words, as in "3 passed". `words` is a regular expression. */
export function numberBefore(text: string, words: string): number {
  return sumOfMatches(text, `\\b(\\d+) (?:${words})\\b`);
}

/** The sum of the numbers that stand after these words, as in "pass 3", "Errors: 3" and "skipped=3". */
export function numberAfter(text: string, words: string): number {
  return sumOfMatches(text, `\\b(?:${words})[:= ]+(\\d+)`);
}

function sumOfMatches(text: string, pattern: string): number {
  return [...text.matchAll(new RegExp(pattern, 'g'))].reduce((sum, [, number]) => sum + Number(number), 0);
}

/** Reads a summary such as "3 passed, 2 failed", given the runner's words for each outcome. */
export function byWords(passed: string, failed: string, skipped: string): (summary: string) => TestCounts {
  return (summary) => ({
    passed: numberBefore(summary, passed),
    failed: numberBefore(summary, failed),
    skipped: numberBefore(summary, skipped),
  });
}

/** For runners that give a total. One case can fail several times, and errors outside any case count as failures. */
export function fromTotal(total: number, failed: number, skipped: number): TestCounts {
  return { passed: Math.max(0, total - failed - skipped), failed, skipped };
}

export function sumOf(all: TestCounts[]): TestCounts {
  const sum = (outcome: keyof TestCounts): number => all.reduce((total, counts) => total + counts[outcome], 0);
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}
