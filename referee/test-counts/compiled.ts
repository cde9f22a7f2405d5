// The summaries of go test, cargo test, nextest, Maven and Gradle.

import { foldersAbove } from '../../protocol/repository/paths.ts';
import {
  byWords,
  foundNone,
  fromTotal,
  NO_TESTS,
  numberAfter,
  numberBefore,
  type Reading,
  type Runner,
  sumOf,
} from './runner.ts';

const go: Runner = {
  summary: /^(?:ok {2}|FAIL|\? {3})\t\S+[\t ](?:[\d.]+s|\(cached\)|\[[a-z ]+\]).*$/gm,
  isInParts: true,
  read: (summary, before) => (/\[no test(?: files|s to run)\]/.test(summary) ? NO_TESTS : readGoPackage(before)),
};

/** Only `-v` and `-json` name the tests that pass. A test with subtests counts as those, unless it alone failed. */
function readGoPackage(output: string): Reading {
  const started = new Set([...output.matchAll(/=== RUN {3}(\S+)$/gm)].map(([, name]) => name));
  // What a test prints without a final newline stands before its result, on the same line.
  const results = [...output.matchAll(/--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/gm)]
    .map(([, outcome, name = '']) => ({ outcome, name }))
    .filter(({ name }) => started.has(name));
  if (results.length === 0) return 'unknown';
  const count = (outcome: string, children = results): number => {
    const parents = new Set(children.flatMap(({ name }) => foldersAbove(name)));
    return results.filter((result) => result.outcome === outcome && !parents.has(result.name)).length;
  };
  const failures = results.filter(({ outcome }) => outcome === 'FAIL');
  return { passed: count('PASS'), failed: count('FAIL', failures), skipped: count('SKIP') };
}

const cargo: Runner = {
  opening: /^running \d+ tests?$/gm,
  summary: /^test result: (?:ok|FAILED)\. \d+ passed; \d+ failed; \d+ ignored; \d+ measured; \d+ filtered out\b/gm,
  isInParts: true,
  read: byWords('passed', 'failed', 'ignored'),
};

const nextest: Runner = {
  opening: /^ +Starting \d+ tests? across \d+ binar/gm,
  summary: /^ +Summary \[ *[\d.]+s\] \d+(?:\/\d+)? tests? run: \d+ passed.*$/gm,
  read: byWords('passed', 'failed|exec failed|timed out', 'skipped'),
};

const maven: Runner = {
  opening: /^(?:\[INFO\] )? T E S T S$/gm,
  // The line of each class goes on with its time, so this is only the module's total.
  summary: /^(?:\[[A-Z]+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/gm,
  isInParts: true,
  read: (summary) =>
    fromTotal(numberAfter(summary, 'run'), numberAfter(summary, 'Failures|Errors'), numberAfter(summary, 'Skipped')),
};

/** Gradle prints counts only for a task in which a test failed. */
const gradle: Runner = {
  summary: /^BUILD (?:SUCCESSFUL|FAILED) in \d/gm,
  isInParts: true,
  read(_, before) {
    const tasks = [
      ...before.matchAll(
        /^> Task (\S*:(?:test|testDebugUnitTest|testReleaseUnitTest|(?!compile)\w+Test))(?: (\S+))?$/gm,
      ),
    ];
    if (tasks.length === 0) return null;
    const ran = new Set(
      tasks.filter(([, , state]) => state !== 'NO-SOURCE' && state !== 'SKIPPED').map(([, name]) => name),
    );
    const totals =
      before.match(/^\d+ tests? completed, \d+ failed(?:, \d+ skipped)?$|^> No tests found for given includes/gm) ?? [];
    if (totals.length !== ran.size) return 'unknown';
    return sumOf(
      totals.map((line) =>
        fromTotal(numberBefore(line, 'tests?'), numberBefore(line, 'failed'), numberBefore(line, 'skipped')),
      ),
    );
  },
};

export const COMPILED_RUNNERS: Runner[] = [
  ...[go, cargo, nextest, maven, gradle],
  { ...foundNone(/^\[INFO\] (?:No tests to run|Tests are skipped)\.$/gm), isInParts: true },
];
