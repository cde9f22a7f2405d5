// Reads how many tests a command ran from the summaries that the common runners print.

import { PACKAGE_PREFIX, type TestCounts } from '../../protocol/ledger/evidence/test-counts.ts';
import { COMPILED_RUNNERS } from './compiled.ts';
import { JAVASCRIPT_RUNNERS } from './javascript.ts';
import { type Reading, type Runner, sumOf } from './runner.ts';
import { SCRIPTING_RUNNERS } from './scripting.ts';

const RUNNERS = [...JAVASCRIPT_RUNNERS, ...SCRIPTING_RUNNERS, ...COMPILED_RUNNERS];

/** No summary has a longer line, and cutting the others bounds the time that the patterns can take. */
const MAX_LINE_CHARACTERS = 1000;
const DROPS_LINES = /(?<!\|)\|&?\s*(?:tail|head|e?grep|rg|sed|awk)\b/;
/** All that make prints when a file or folder has the name of its goal, and the goal is not `.PHONY`. */
const MAKE_RAN_NO_TESTS = /^g?make: (?:Nothing to be done for )?[`'](?:tests?|check)'(?: is up to date)?\.$/;
const MAKE_CHANGES_FOLDER = /^g?make: (?:Entering|Leaving) directory .*$/gm;

interface Run {
  runner: Runner;
  /** Where its opening line is, or else its summary. */
  start: number;
  end: number;
  reading: NonNullable<Reading>;
}

/**
 * The sum of the test runs in a command's output. Null if that holds no summary of a known runner, or only some of the
 * counts. `output` has no colours and no gap. With `command`, output that a pipeline has cut is recognised.
 */
export function testCountsOf(output: string, command = ''): TestCounts | null {
  if (MAKE_RAN_NO_TESTS.test(output.replace(MAKE_CHANGES_FOLDER, '').trim())) return sumOf([]);
  const runs = streamsOf(output).flatMap(outermostRuns);
  if (runs.length === 0 || (DROPS_LINES.test(command) && runs.some(({ runner }) => runner.isInParts))) return null;
  const counts = runs.map(({ reading }) => reading);
  return counts.every((reading) => reading !== 'unknown') ? sumOf(counts) : null;
}

/** Separates the output of packages that were tested at the same time. */
function streamsOf(output: string): string[] {
  const streams = new Map<string, string[]>();
  for (const whole of output.split('\n')) {
    const [name, line] = goEventOf(whole) ?? PACKAGE_PREFIX.exec(whole)?.slice(1) ?? ['', whole];
    const lines = streams.get(name ?? '') ?? [];
    lines.push((line ?? '').slice(0, MAX_LINE_CHARACTERS));
    streams.set(name ?? '', lines);
  }
  return [...streams.values()].map((lines) => lines.join('\n'));
}

/** The package and the text of an event of `go test -json`. Together, those texts are what `go test -v` prints. */
function goEventOf(line: string): string[] | undefined {
  if (!line.startsWith('{"Time":')) return undefined;
  try {
    const { Package, Output = '' } = JSON.parse(line);
    return [String(Package), String(Output).trimEnd()];
  } catch {
    return undefined;
  }
}

/** A summary inside another run is only text that a test printed. */
function outermostRuns(output: string): Run[] {
  const lastFirst = RUNNERS.flatMap((runner) => runsOf(runner, output)).sort((one, other) => other.end - one.end);
  const kept: Run[] = [];
  for (const run of lastFirst) if (run.end < (kept.at(-1)?.start ?? Number.POSITIVE_INFINITY)) kept.push(run);
  return kept;
}

function runsOf(runner: Runner, output: string): Run[] {
  if (runner.evidence && !runner.evidence.test(output)) return [];
  const openings = runner.opening ? [...output.matchAll(runner.opening)].map(({ index }) => index) : [];
  const runs: Run[] = [];
  let [previous, opened] = [0, 0];
  for (const { 0: summary, index: end } of output.matchAll(runner.summary)) {
    while ((openings[opened] ?? end) < end) opened += 1;
    const reading = runner.read(summary, output.slice(previous, end));
    if (reading) runs.push({ runner, start: openings[opened - 1] ?? end, end, reading });
    previous = end;
  }
  return runs;
}
