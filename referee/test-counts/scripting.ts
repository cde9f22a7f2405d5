// The summaries of Python's and Ruby's test runners.

import { byWords, foundNone, fromTotal, numberAfter, numberBefore, type Runner } from './runner.ts';

const PYTEST_OUTCOME =
  '\\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \\w+)';
const PYTEST_TOTALS = `${PYTEST_OUTCOME}(?:, \\d+ [a-z ]+)* in [\\d.]+(?:s| seconds)(?: \\([\\d:]+\\))?`;
const readPytest = byWords('passed|xpassed', 'failed|errors?', 'skipped|xfailed');

const pytest: Runner = {
  opening: /^=+ test session starts =+$/gm,
  summary: new RegExp(`^=+ (?:${PYTEST_TOTALS}|no tests ran in [\\d.]+s) =+$`, 'gm'),
  read: readPytest,
};

const quietPytest: Runner = {
  opening: /\[ {0,2}\d{1,3}%\]$/gm,
  summary: new RegExp(`^${PYTEST_TOTALS}$`, 'gm'),
  evidence: /\[ {0,2}\d{1,3}%\]$|^-- Docs: https:\/\/docs\.pytest\.org|= short test summary info =|^\n\d+ deselected/m,
  read: readPytest,
};

const unittest: Runner = {
  summary: /^Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(?: \([a-z =\d,]+\))?$/gm,
  read: (summary) =>
    fromTotal(
      numberAfter(summary, 'Ran'),
      numberAfter(summary, '(?<!expected )failures|errors|unexpected successes'),
      numberAfter(summary, 'skipped|expected failures'),
    ),
};

const rspec: Runner = {
  summary: /^Finished in .+ \(files took .+ to load\)\n\d+ examples?, \d+ failures?.*$/gm,
  read: (summary) =>
    fromTotal(
      numberBefore(summary, 'examples?'),
      numberBefore(summary, 'failures?|errors?'),
      numberBefore(summary, 'pending'),
    ),
};

const minitest: Runner = {
  opening: /^# Running:$/gm,
  summary: /^\d+ runs, \d+ assertions, \d+ failures, \d+ errors, \d+ skips$/gm,
  read: (summary) =>
    fromTotal(numberBefore(summary, 'runs'), numberBefore(summary, 'failures|errors'), numberBefore(summary, 'skips')),
};

export const SCRIPTING_RUNNERS: Runner[] = [
  ...[pytest, quietPytest, unittest, rspec, minitest],
  foundNone(/^no tests ran in [\d.]+s$/gm),
];
