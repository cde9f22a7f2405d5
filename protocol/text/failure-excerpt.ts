// The part of a failed command's output that a person wants to see first.

import { PACKAGE_PREFIX } from '../ledger/evidence/test-counts.ts';
import { cut } from './shorten.ts';

const MAX_LINES = 20;
const MAX_LINE_CHARACTERS = 240;
/** Of a long excerpt, the runner's totals at the very end are kept too. */
const ENDING_LINES = 4;

/** Where the details of the first failure begin. An earlier pattern wins over a later one. */
const BEGINNINGS = [
  // node:test, Vitest, pytest, Mocha, RSpec, Jasmine and Minitest.
  /^✖ failing tests:|^⎯+ Failed (?:Tests|Suites)|^=+ (?:FAILURES|ERRORS) =+$|^ {2}\d+ failing$|^Failures:$|^ +1\) (?:Failure|Error):$/,
  // TAP, Jest, unittest, cargo test, nextest, Maven, Gradle and AVA.
  /^\s*not ok \d+(?!.*# TODO)|^ {2}● (?!Console$)|^(?:FAIL|ERROR): \w+ \(|^---- .+ stdout ----$|^ +FAIL \[|<<< (?:FAILURE|ERROR)!| > .+ FAILED$|^ {2}✘ /,
  /^\s*--- FAIL: |^panic: /,
  // Compilers and interpreters.
  /^(?:error(?:\[\w+\])?:|\[ERROR\]|Traceback \()|\berror(?: TS\d+)?:|^\s*\w*Error\b.*:|^\S+\.go:\d+:\d+: /,
];
/** Frames inside runtimes and libraries, TAP's bookkeeping, and lines with no letter or digit. */
const NOISE =
  /^\s+at .*(?:node:|node_modules|org\.junit|java\.base)|\(node:[\w/]+:\d+:\d+\)|^\s+(?:duration_ms|failureType|type): |^[^\p{L}\p{N}]*$/u;

/** At most 20 lines: the first failure and the output's last lines. Without a known sign of failure, its end. */
export function failureExcerpt(output: string): string {
  const lines = output
    .split('\n')
    .map(tidied)
    .filter((line) => !NOISE.test(line));
  const beginning = beginningOf(lines);
  if (beginning === undefined || lines.length - beginning <= MAX_LINES) {
    return lines.slice(beginning ?? -MAX_LINES).join('\n');
  }
  const failure = lines.slice(beginning, beginning + MAX_LINES - ENDING_LINES - 1);
  return [...failure, '…', ...lines.slice(-ENDING_LINES)].join('\n');
}

/** Output that was cut in the middle may have lost the very failure, which is then put before it. */
export function withFirstFailure(shortened: string, whole: string): string {
  if (shortened === whole) return whole;
  const lines = whole.split('\n');
  const at = failureLine(lines);
  if (at === undefined || shortened.includes(lines[at] ?? '')) return shortened;
  const failure = lines.slice(at, at + MAX_LINES).map(tidied);
  return [
    '[The first failure, from the part that is left out below:]',
    ...failure,
    '[From the start:]',
    shortened,
  ].join('\n');
}

/** The index of the line at which the first failure's details begin, if there is a known sign of one. */
export function failureLine(lines: string[]): number | undefined {
  return beginningOf(lines.map(tidied));
}

function tidied(line: string): string {
  return cut(line.replace(PACKAGE_PREFIX, '$2').trimEnd(), MAX_LINE_CHARACTERS);
}

function beginningOf(lines: string[]): number | undefined {
  const found = BEGINNINGS.map((pattern) => lines.findIndex((line) => pattern.test(line))).find((index) => index >= 0);
  if (found === undefined) return undefined;
  // With `go test -v`, what a test logged comes before its result.
  const [, goTest] = /--- FAIL: (\S+)/.exec(lines[found] ?? '') ?? [];
  const started = goTest ? lines.lastIndexOf(`=== RUN   ${goTest}`, found) : -1;
  return started < 0 ? found : Math.max(started, found - MAX_LINES / 2);
}
