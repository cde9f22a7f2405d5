import { expect, test } from 'vitest';
import { dueSideRun } from '../../protocol/ledger/evidence/side-runs.ts';
import { limitationsOf } from '../../protocol/ledger/limitations.ts';
import { canHappen } from '../../protocol/ledger/record.ts';
import { Play } from './play.ts';

const counts = (passed, skipped = 0) => ({ passed, failed: 0, skipped });
const run = (passed, tests = null) => ({
  command: 'test',
  passed,
  exitCode: Number(!passed),
  ending: 'exit',
  output: '',
  tests,
});
const kindsOf = (play) => limitationsOf(play.ledger).map(({ kind }) => kind);
const objecting = (...paths) => ({
  crossCheck: {
    newTestsFailOnOldCode: !paths.length,
    oldTestsPassOnNewCode: null,
    objections: paths.map((path) => ({ kind: 'hollow', path, evidence: { kind: 'passes_on_old_code' } })),
    notDone: [],
  },
});

function reported(onBaseline = run(true)) {
  const play = new Play('implement', { checks: ['test'] });
  play.record({ ...dueSideRun(play.ledger), tree: 'baseline', runs: [onBaseline], discovered: null });
  return play.report({}, 'first');
}

test('a check that fails after the last set-up goes back to the worker, whatever the verdict', () => {
  const play = reported()
    .check()
    .finishSideRuns({ reruns: [run(false)] })
    .rule('CLEAR');
  expect([play.next, play.statuses]).toEqual(['author', { H1: 'open' }]);
});

test('a set-up that fails on the change goes back to the worker, and the same tree is then verified again', () => {
  const play = reported()
    .check()
    .finishSideRuns({ setupFailure: run(false) })
    .rule('CLEAR');
  expect(play.next).toBe('author');
  expect(dueSideRun(play.respond({ H1: 'PUSHBACK' }).check().ledger)?.type).toBe('verified');
});

test('a tree that has not changed is not verified twice', () => {
  const play = reported().check().finishSideRuns(objecting('a.test.js')).rule('FINDINGS', { H1: 'OPEN' });
  expect(dueSideRun(play.respond({ H1: 'PUSHBACK' }).check().ledger)).toBeUndefined();
  expect(kindsOf(play.rule('CLEAR', { H1: 'WITHDRAWN' }))).toEqual(['weakening_accepted']);
});

test('an objection of the cross-check closes by itself when a later one has none', () => {
  const play = reported().check().finishSideRuns(objecting('a.test.js')).rule('FINDINGS', { H1: 'OPEN' });
  play.respond({ H1: 'FIXED' }, 'second').check().finishSideRuns(objecting()).rule('CLEAR');
  expect([play.next, play.statuses, kindsOf(play)]).toEqual(['delivering', { H1: 'closed' }, []]);
});

test('a file that is flagged as weakened gets no second finding, and the result gives both reasons', () => {
  const play = reported().check({ weakenings: [{ path: 'a.test.js', evidence: [{ kind: 'test_file_removed' }] }] });
  play.finishSideRuns(objecting('a.test.js')).rule('CLEAR', { H1: 'WITHDRAWN' });
  expect(kindsOf(play)).toEqual(['weakening_noted', 'weakening_accepted']);
});

test('a result from before an amendment is dropped', () => {
  const play = reported().check();
  const late = { ...dueSideRun(play.ledger), reruns: [], setupFailure: null, crossCheck: null };
  play.report({ question: { text: 'Which?' } }).decide({ text: 'This.', amend: { setup: ['make'] } });
  expect(canHappen(play.ledger, late)).toBe(false);
});

test.each([
  ['fewer tests', counts(2, 1)],
  ['more skipped tests', counts(3, 1)],
  ['no count', null],
])('a check with %s than the baseline had must be ruled on', (_, tests) => {
  const play = reported(run(true, counts(3))).check({ tests });
  expect(play.beginTurn().submit({ verdict: 'CLEAR' }).join()).toContain('H1');
});

test('a check that skips every test is disclosed', () => {
  expect(
    kindsOf(
      reported()
        .check({ tests: counts(0, 4) })
        .rule('CLEAR'),
    ),
  ).toEqual(['no_test_ran']);
});

test('a check that fails and then passes on one tree is disclosed, and one that a change mended is not', () => {
  const failed = () => reported().check({ failing: ['test'] });
  expect(kindsOf(failed().respond({ H1: 'FIXED' }).check().rule('CLEAR'))).toEqual(['flaky_check']);
  expect(kindsOf(failed().respond({ H1: 'FIXED' }, 'second').check().rule('CLEAR'))).toEqual([]);
});

test('an undeclared install must be ruled on until it leaves the set-up, and a declared one is only named', () => {
  const play = new Play('implement', { checks: ['test'] });
  play.record({ type: 'installed', command: 'add --no-save pad', isDeclared: false });
  play.report({}, 'first').check().rule('FINDINGS', { H1: 'OPEN' });
  play.record({ type: 'installed', command: 'add pad', isDeclared: true });
  play.record({ type: 'installDropped', command: 'add --no-save pad' });
  play.respond({ H1: 'FIXED' }, 'second').check().rule('CLEAR');
  expect(limitationsOf(play.ledger)).toEqual([{ kind: 'worker_install', command: 'add pad' }]);
});

test('an install that comes and goes does not hide that a check is flaky', () => {
  const play = reported().check({ failing: ['test'] });
  play
    .record({ type: 'installed', command: 'true', isDeclared: false })
    .record({ type: 'installDropped', command: 'true' });
  expect(kindsOf(play.respond({ H1: 'FIXED' }).check().rule('CLEAR'))).toEqual(['flaky_check']);
});
