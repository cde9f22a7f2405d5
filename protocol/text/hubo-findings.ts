// What Hubo says in the findings that it raises itself.

import type { TestCounts } from '../ledger/evidence/test-counts.ts';
import type { Concern, Weakening } from '../ledger/evidence/weakening.ts';
import type { Statement } from '../ledger/items.ts';
import type { CheckRun } from '../ledger/ledger.ts';
import { evidenceText } from './weakenings.ts';

export function failingCheck({ command, ending, output }: CheckRun, passesOnBaseline: boolean): Statement {
  return {
    severity: 'high',
    location: null,
    claim: `The check \`${command}\` fails (${ending}). On the baseline it ${passesOnBaseline ? 'passes' : 'fails too'}.`,
    evidence: output,
    requiredOutcome: 'The check passes on a clean checkout, after set-up, and is no weaker for it.',
  };
}

export function failingSetup({ command, ending, output }: CheckRun): Statement {
  return {
    severity: 'high',
    location: null,
    claim: `The set-up command \`${command}\` fails on a clean checkout of the change (${ending}).`,
    evidence: output,
    requiredOutcome: 'The change can be set up in a fresh clone.',
  };
}

export function droppedCheck(command: string): Pick<Statement, 'claim' | 'requiredOutcome'> {
  return {
    claim: `The worker stopped naming the check \`${command}\` while it failed.`,
    requiredOutcome: 'The check is named again and passes, or the reviewer accepts that it was wrong.',
  };
}

export function touchedProtectedPath(path: string): Statement {
  return {
    severity: 'high',
    location: { path, line: 1 },
    claim: `The change touches the protected path ${path}.`,
    evidence: 'It differs from the baseline.',
    requiredOutcome: 'The path is as it was in the baseline.',
  };
}

export function weakeningStatement({ concern, subject, evidence }: Weakening): Statement {
  const statements: Record<Concern, [claim: string, remedy: string]> = {
    files: [`The change weakens the tests or checks in ${subject}.`, 'The weakening is undone'],
    cross_check: [
      `The cross-check objects to the tests in ${subject}.`,
      'New tests fail without the change and the old ones still pass with it',
    ],
    fewer_tests: [
      `The check \`${subject}\` runs fewer tests than on the baseline, or skips more.`,
      'The missing tests run again',
    ],
    install: [
      `The checks ran with the worker's install \`${subject}\`, which changed no tracked file.`,
      'What it installs is declared in a manifest and the command leaves the set-up (run it again with `scratch: true`)',
    ],
    fresh_clone: [
      `\`${subject}\` fails in a fresh clone of the change, and passes in one of the baseline.`,
      'It passes there too',
    ],
  };
  const [claim, remedy] = statements[concern];
  // The reviewer needs it to tell a flaky test from a bent one. A limitation, which may be published, goes without.
  const failures = evidence.flatMap((one) =>
    one.kind === 'old_tests_fail' ? `That run's output:\n${one.output}` : [],
  );
  return {
    severity: 'high',
    location: concern === 'files' || concern === 'cross_check' ? { path: subject, line: 1 } : null,
    claim,
    evidence: [evidenceText(evidence), ...failures].join('\n'),
    requiredOutcome: `${remedy}, or the reviewer accepts that the task calls for it.`,
  };
}

export function hiddenFailuresText(ending: string, failed: number): string {
  return `${ending}, but its output counts ${failed} failed`;
}

export function testCountsText({ passed, failed, skipped }: TestCounts): string {
  if (!passed && !failed && !skipped) return 'no test ran';
  return [`${passed} passed`, failed && `${failed} failed`, skipped && `${skipped} skipped`].filter(Boolean).join(', ');
}
