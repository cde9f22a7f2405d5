import { describe, expect, test } from 'vitest';
import { proofTestsOf } from '../../protocol/ledger/evidence/proofs.ts';
import { limitationsOf } from '../../protocol/ledger/limitations.ts';
import { TransitionRefused } from '../../protocol/ledger/record.ts';
import { parseReport } from '../../protocol/ledger/reports.ts';
import { limitsReached, suggestedBudget } from '../../protocol/ledger/waiting/budget.ts';
import { causeText } from '../../protocol/text/escalations.ts';
import { limitationText } from '../../protocol/text/limitations.ts';
import { critique, finding, Play, rows } from './play.ts';

const without = (...names) => ({
  weakenings: [{ path: 'a.test.js', evidence: names.map((text) => ({ kind: 'test_removed', test: { text } })) }],
});

const withFinding = (more = {}) =>
  new Play()
    .report({}, 'one')
    .check()
    .rule('FINDINGS', {}, { findings: [finding('Slow.', more)] });
const disputed = (play, more = {}) =>
  play
    .respond({ 'R1.1': 'PUSHBACK' })
    .check()
    .report({ verdict: 'FINDINGS', rulings: [{ ...rows({ 'R1.1': 'OPEN' }, 'status')[0], ...more }] });

describe('a report goes back', () => {
  test.each([
    ['with an open id unanswered', {}, 'two', 'R1.1'],
    [
      'with FIXED on the same tree',
      { responses: rows({ 'R1.1': 'FIXED' }, 'disposition') },
      'one',
      'no file has changed',
    ],
    [
      'with NEEDS_USER and no question',
      { responses: rows({ 'R1.1': 'NEEDS_USER' }, 'disposition') },
      'one',
      'question',
    ],
    ['with a field that it does not have', { verdict: 'CLEAR' }, 'two', 'verdict'],
  ])("if it is the worker's, %s", (_, fields, tree, reason) => {
    expect(withFinding().submit(fields, tree).join()).toContain(reason);
  });

  test.each([
    ['CLEAR with no ruling', { verdict: 'CLEAR' }, 'R1.1'],
    ['CLEAR with something open', { verdict: 'CLEAR', rulings: rows({ 'R1.1': 'OPEN' }, 'status') }, 'R1.1'],
    [
      'CLEAR with something new',
      { verdict: 'CLEAR', rulings: rows({ 'R1.1': 'CLOSED' }, 'status'), findings: [finding()] },
      'new',
    ],
    [
      'FINDINGS with nothing open',
      { verdict: 'FINDINGS', rulings: rows({ 'R1.1': 'CLOSED' }, 'status') },
      'nothing is open',
    ],
    ['no verdict', { rulings: rows({ 'R1.1': 'CLOSED' }, 'status') }, 'verdict'],
  ])("if it is the reviewer's: %s", (_, fields, reason) => {
    expect(withFinding().respond({ 'R1.1': 'FIXED' }, 'two').check().submit(fields).join()).toContain(reason);
  });

  test('if a concession leaves the finding as it was', () => {
    const play = new Play('review')
      .report({ findings: [finding(), finding()] })
      .rule('FINDINGS', {}, { critiques: [critique('F1')] });
    const revised = (id, claim) => ({
      responses: rows({ 'C1.1': 'REVISED' }, 'disposition'),
      findings: [finding(claim, { id })],
    });
    expect(play.submit(revised('F1')).join()).toContain('C1.1');
    expect(play.submit(revised('F2', 'Another.')).join()).toContain('C1.1');
    expect(play.submit(revised('F1', 'Narrower.'))).toEqual([]);
  });
});

describe('a stalemate', () => {
  test('shows the claim and both positions, and a dismissal begins the next round', () => {
    const play = disputed(disputed(withFinding()));
    expect(causeText(play.ledger.escalation.cause)).toMatch(
      /Slow\.[\s\S]*worker \(PUSHBACK\)[\s\S]*reviewer \(OPEN\)[\s\S]*Uphold/,
    );
    play.decide({ rulings: [{ id: 'R1.1', ruling: 'dismiss' }] });
    expect([play.next, play.ledger.round]).toEqual(['checks', 4]);
  });

  test('is put off by a first proof, but not by a second', () => {
    const proof = { command: 'false' };
    const play = disputed(disputed(disputed(withFinding()), { proof }));
    expect(play.next).toBe('author');
    expect(disputed(play, { proof }).next).toBe('stalemate');
  });

  test('follows a check that fails twice on one tree, and the count then starts anew', () => {
    const failing = { failing: ['test'] };
    const play = new Play('implement', { checks: ['test'] })
      .report({}, 'one')
      .check(failing)
      .respond({ H1: 'FIXED' })
      .check(failing);
    expect(play.next).toBe('stalemate');
    expect(play.decide({ text: 'It is flaky.' }).respond({ H1: 'FIXED' }).check(failing).next).toBe('author');
  });

  test('follows pushback on a protected path, which a dismissal waives and discloses', () => {
    const touched = { protectedPaths: ['spec/a.md'] };
    const play = new Play().report({}, 'one').check(touched).respond({ H1: 'PUSHBACK' });
    play
      .decide({ rulings: [{ id: 'H1', ruling: 'dismiss' }] })
      .check(touched)
      .rule('CLEAR');
    expect([play.next, limitationsOf(play.ledger).map(limitationText).join()]).toEqual([
      'delivering',
      expect.stringContaining('spec/a.md'),
    ]);
  });
});

describe('agreement waits', () => {
  test("for the worker to hear the answer to the reviewer's question", () => {
    const play = new Play()
      .report({}, 'one')
      .check()
      .report({ question: { text: 'Which?' } })
      .decide({ text: 'That.' })
      .rule('CLEAR');
    expect(play.next).toBe('author');
    expect(play.report().check().rule('CLEAR').next).toBe('delivering');
  });

  test('for checks that were amended during the review, but not for another review', () => {
    const play = new Play()
      .report({}, 'one')
      .check()
      .record({ type: 'paused', cause: { kind: 'key_missing', engine: 'default', variable: 'KEY' } });
    expect(play.decide({ amend: { checks: ['test'] } }).rule('CLEAR').next).toBe('checks');
    expect(play.check().next).toBe('checks');
    expect(play.finishSideRuns().next).toBe('delivering');
  });

  test('for a ruling on a further weakening of a file whose first was let go', () => {
    const play = new Play().report({}, 'one').check(without('A'));
    play.rule('FINDINGS', { H1: 'WITHDRAWN' }, { findings: [finding()] }).respond({ 'R1.1': 'FIXED' }, 'two');
    expect(play.check(without('A', 'B')).statuses.H1).toBe('open');
  });
});

test('a proof that replaces another at closing must have failed where the defect was seen', () => {
  const play = withFinding({ proof: { command: 'old' } })
    .respond({ 'R1.1': 'FIXED' }, 'two')
    .check();
  const rulings = [{ id: 'R1.1', status: 'CLOSED', evidence: 'Fixed.', proof: { command: 'new' } }];
  const report = parseReport('implement', 'challenger', { summary: 'Done.', verdict: 'CLEAR', rulings });
  expect(proofTestsOf(play.ledger, report, 'two').map(({ proof, tree, must }) => [proof.command, tree, must])).toEqual([
    ['new', 'one', 'fail'],
    ['new', 'two', 'pass'],
  ]);
});

test('a budget of rounds allows all of the last one, and only a higher limit answers it', () => {
  const budget = { usd: null, minutes: null, rounds: 2 };
  const play = new Play('implement', { budget });
  expect(limitsReached(budget, { ...play.spent, rounds: 2 })).toEqual([]);
  play.spent.rounds = 3;
  play.record({ type: 'paused', cause: { kind: 'budget', budget, spent: play.spent } });
  expect(() => play.decide({ budget: { usd: 99, rounds: 2 } })).toThrow('rounds');
  expect(play.decide({ budget: { rounds: null } }).next).toBe('author');
});

test('the ledger of a long session stays as small as that of a short one', () => {
  const play = withFinding();
  for (let round = 1; round < 50; round += 1) {
    play.respond({ [`R${round}.1`]: 'FIXED' }, `tree ${round}`).check();
    play.rule('FINDINGS', { [`R${round}.1`]: 'CLOSED' }, { findings: [finding()] });
  }
  expect([play.items.size, play.ledger.items.length]).toEqual([50, 2]);
});

test('the roles are told when a weakening grows while it is open', () => {
  const play = new Play('implement', { checks: ['test'] })
    .report({}, 'one')
    .check({ ...without('A'), failing: ['test'] });
  play.respond({ H1: 'FIXED' }, 'two').check(without('A', 'B'));
  expect([play.next, JSON.stringify(play.entries.at(-1))]).toEqual([
    'challenger',
    expect.stringContaining('removed: `B`'),
  ]);
});

test.each([
  ['is reworded', { evidence: 'Said in other words.' }],
  ['was stored by 0.1.0, as a sentence only', { observed: undefined }],
])('an accepted weakening stays accepted if its evidence %s', (_, stored) => {
  const play = new Play().report({}, 'one').check(without('A'));
  play.rule('FINDINGS', { H1: 'WITHDRAWN' }, { findings: [finding()] }).respond({ 'R1.1': 'FIXED' }, 'two');
  Object.assign(play.ledger.items[0], stored);
  expect(play.check(without('A')).statuses.H1).toBe('withdrawn');
});

test.each([
  [{ usd: 50, minutes: 240, rounds: null }, { usd: 50.2 }, { usd: 100 }],
  [
    { usd: 1, minutes: 10, rounds: null },
    { usd: 40, minutes: 10 },
    { usd: 80, minutes: 20 },
  ],
  [{ usd: null, minutes: null, rounds: 0 }, { rounds: 1 }, { rounds: 2 }],
])('the budget that is suggested for %j after %j lets the session go on', (budget, used, expected) => {
  const spent = { usd: 0, minutes: 0, rounds: 0, ...used };
  expect(suggestedBudget(budget, spent)).toEqual(expected);
  expect(limitsReached({ ...budget, ...expected }, spent)).toEqual([]);
});

test('the reducer refuses an event that cannot happen in the present phase', () => {
  const play = new Play();
  const refused = (event) => expect(() => play.record(event)).toThrow(TransitionRefused);
  refused({ type: 'ended', as: 'agreed' });
  refused({ type: 'applied' });
  refused({ type: 'choreAsked', chore: 'erase' });
  refused({ type: 'claimed', decision: { escalationId: 'E1' }, by: 'user' });
  play.record({ type: 'cancelAsked' });
  refused({ type: 'noted', text: 'Late.', by: 'user' });
  play.record({ type: 'ended', as: 'cancelled' }).record({ type: 'choreAsked', chore: 'apply' });
  refused({ type: 'choreAsked', chore: 'erase' });
});
