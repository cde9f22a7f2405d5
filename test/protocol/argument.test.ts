// Random arguments, with reports that break the rules too, against what must hold after every move.
// Set HUBO_TEST_SEED to an integer to try other arguments. A failure prints its seed.

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { proofTestsOf, provenAndClosed } from '../../protocol/ledger/evidence/proofs.ts';
import { dueSideRun } from '../../protocol/ledger/evidence/side-runs.ts';
import {
  awaitingAnswer,
  awaitingRuling,
  canonicalReview,
  isVerified,
  openItems,
} from '../../protocol/ledger/ledger.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import { critique, finding, Play, rows } from './play.ts';

const SEED = Number(process.env.HUBO_TEST_SEED || 20_270_102);
if (!Number.isInteger(SEED)) throw new Error('HUBO_TEST_SEED must be an integer.');

const COMMANDS = ['lint', 'test', 'own'];
const DISPOSITIONS = { implement: ['FIXED', 'PUSHBACK'], review: ['ACCEPTED', 'REVISED', 'WITHDRAWN', 'DEFENDED'] };

const blockedPause = () => ({ type: 'paused', cause: { kind: 'key_missing', engine: 'default', variable: 'KEY' } });
const budgetPause = (budget, spent) => ({
  type: 'paused',
  cause: { kind: 'budget', budget, spent },
});

/** Plays the two roles, the checks and the user from a list of random numbers, and keeps its own record of events. */
class Argument {
  passedOn = new Map();
  cleared = null;
  /** The sides whose last turn began before the last note or answer. */
  behind = new Set();
  turnBegun = 0;
  /** The command of each finding's proof, by its id. */
  proofs = new Map();
  droppedProofs = new Set();
  relapses = [];

  constructor(mode, dice) {
    this.play = new Play(mode, { checks: mode === 'implement' ? ['lint', 'test'] : [] });
    this.dice = dice;
    this.mode = mode;
  }

  roll = (sides) => (this.dice.pop() ?? 0) % sides;
  pick = (options) => options[this.roll(options.length)];
  rarely = (sides = 6) => this.roll(sides) === sides - 1;
  some = (options, sides) => options.filter(() => this.rarely(sides));
  proof = () => ({ command: `proof ${this.roll(3)}` });
  maybeProof = () => (this.rarely(2) ? { proof: this.proof() } : {});

  move(isWilling) {
    const { play } = this;
    if (play.ledger.escalation) return this.decide(isWilling);
    if (!isWilling && this.rarely(12)) return play.record(blockedPause());
    if (!isWilling && this.rarely(16)) return this.spendBudget();
    if (play.next === 'checks') return this.check(isWilling);
    if (this.turnBegun !== play.ledger.turn) {
      this.turnBegun = play.ledger.turn;
      this.behind.delete(play.next);
      play.beginTurn();
    }
    if (!isWilling && this.rarely(12)) {
      this.behind = new Set(['author', 'challenger']);
      play.record({ type: 'noted', text: 'Also this.', by: 'user' });
    }
    if (!isWilling && this.rarely(12)) return play.submit({ question: { text: 'Which?' } });
    if (this.mode === 'implement') this.verify(isWilling);
    const refusals = play.next === 'author' ? this.answer(isWilling) : this.judge(isWilling);
    if (isWilling) expect(refusals).toEqual([]);
  }

  spendBudget() {
    const { play } = this;
    const { budget } = play.ledger.terms;
    play.spent = { ...play.spent, usd: budget.usd };
    play.record(budgetPause(budget, play.spent));
  }

  /** Submits a report. If it is taken, each proof that it relies on must be among those that Hubo runs. */
  submit(fields, tree = this.play.ledger.tree) {
    const { play, proofs } = this;
    const before = play.ledger;
    const known = new Map(play.items);
    const refusals = play.submit(fields, tree);
    if (refusals.length) return refusals;

    const { responses = [], rulings = [], findings = [] } = fields;
    const tests = proofTestsOf(before, { responses, rulings, findings }, tree);
    const expectRun = (name, command, must) => {
      if (command)
        expect(tests).toContainEqual(
          expect.objectContaining({ name, must, proof: expect.objectContaining({ command }) }),
        );
    };
    for (const { id, disposition } of responses) if (disposition === 'FIXED') expectRun(id, proofs.get(id), 'pass');
    for (const { id, status, proof } of rulings) {
      if (proof === null && proofs.delete(id)) this.droppedProofs.add(id);
      if (proof && status !== 'WITHDRAWN') {
        expectRun(id, proof.command, 'fail');
        proofs.set(id, proof.command);
      }
      if (status === 'CLOSED') expectRun(id, proofs.get(id), 'pass');
    }
    const newIds = [...play.items.keys()].filter((id) => !known.has(id));
    for (const [index, { id, claim, proof }] of findings.entries()) {
      expectRun(id ?? `findings[${index}]`, proof?.command, 'fail');
      const numbered = id ?? newIds.shift();
      if (proof) proofs.set(numbered, proof.command);
      else if (claim !== known.get(id)?.claim) proofs.delete(numbered);
    }
    return [];
  }

  answer(isWilling) {
    const { play, mode } = this;
    const due = awaitingAnswer(play.ledger).filter(() => isWilling || !this.rarely(10));
    const choose = () => (isWilling ? DISPOSITIONS[mode][0] : this.pick(DISPOSITIONS[mode]));
    const responses = rows(Object.fromEntries(due.map(({ id }) => [id, choose()])), 'disposition');
    if (mode === 'implement') {
      const checks = this.rarely() ? this.some(['own'], 2) : undefined;
      return this.submit({ responses, checks }, isWilling ? `new ${play.ledger.turn}` : `tree ${this.roll(4)}`);
    }
    const ids = isWilling ? [] : canonicalReview(play.ledger).map(({ id }) => id);
    const findings = [...this.some(ids, 3), ...this.some([undefined], 2)].map((id) =>
      finding(`Claim ${this.roll(9)}`, { id, ...this.maybeProof() }),
    );
    return this.submit({ responses, findings, withdrawn: this.some(ids, 4) });
  }

  judge(isWilling) {
    const { play, mode } = this;
    const due = awaitingRuling(play.ledger).filter(() => isWilling || !this.rarely(10));
    const choose = () => (isWilling ? 'CLOSED' : this.pick(['OPEN', 'OPEN', 'CLOSED', 'WITHDRAWN']));
    const rulings = rows(Object.fromEntries(due.map(({ id }) => [id, choose()])), 'status');
    if (!isWilling && mode === 'implement') {
      const onFindings = rulings.filter(({ id }) => id.startsWith('R'));
      for (const ruling of this.some(onFindings, 4)) ruling.proof = this.pick([null, this.proof()]);
    }
    const raised = (isWilling ? [] : this.some([1, 2], 3)).map(() =>
      mode === 'implement' ? finding('It is wrong.', this.maybeProof()) : critique(this.pick(['omission', 'F1'])),
    );
    const verdict = isWilling || this.rarely(3) ? 'CLEAR' : 'FINDINGS';
    const { tree } = play.ledger;
    const refusals = this.submit({ verdict, rulings, [MODES[mode].raises]: raised });
    if (!refusals.length) this.cleared = verdict === 'CLEAR' ? tree : null;
    return refusals;
  }

  /** The last set-up can show that a check fails after all, and the cross-check can object. */
  verify(isWilling) {
    const { play } = this;
    if (dueSideRun(play.ledger)?.type !== 'verified') return;
    const failing = isWilling ? [] : this.some(COMMANDS, 8);
    const reruns = play.ledger.checks.map((run) => ({ ...run, passed: !failing.includes(run.command) }));
    const objections = isWilling
      ? []
      : this.some([{ kind: 'hollow', path: 'b.test.js', evidence: { kind: 'passes_on_old_code' } }], 5);
    play.finishSideRuns({
      reruns,
      crossCheck: { newTestsFailOnOldCode: null, oldTestsPassOnNewCode: null, objections, notDone: [] },
    });
    this.passedOn.set(
      play.ledger.tree,
      reruns.flatMap(({ command, passed }) => (passed ? [command] : [])),
    );
  }

  check(isWilling) {
    if (this.play.ledger.checked) return this.verify(isWilling);
    const some = (options) => (isWilling ? [] : this.some(options, 5));
    const failing = some(COMMANDS);
    const weakenings = some(['a.test.js']).map((path) => ({
      path,
      evidence: [{ kind: 'test_removed', test: { text: `${this.roll(2)}` } }],
    }));
    const relapsed = isWilling ? [] : this.some(provenAndClosed(this.play.ledger), 2);
    this.relapses = relapsed.map(({ id }) => ({ id, output: `The proof of ${id} fails again.` }));
    const entryCount = this.play.entries.length;
    this.play.check({
      failing,
      failingOnBaseline: some(COMMANDS),
      protectedPaths: some(['spec']),
      weakenings,
      relapses: this.relapses,
    });
    // A relapse opens its finding again, and a CLEAR from before it no longer counts.
    for (const { id, output } of this.relapses) {
      expect(this.play.statuses[id]).toBe('open');
      expect(JSON.stringify(this.play.entries.slice(entryCount))).toContain(output);
      this.cleared = null;
    }
    const { tree, checks } = this.play.ledger;
    this.passedOn.set(
      tree,
      checks.flatMap(({ command }) => (failing.includes(command) ? [] : [command])),
    );
  }

  decide(isWilling) {
    const { play } = this;
    if (play.next === 'question') this.behind = new Set(['author', 'challenger']);
    const ruled = isWilling ? [] : this.some(openItems(play.ledger), 2);
    const rulings = ruled.map(({ id }) => ({ id, ruling: this.pick(['uphold', 'dismiss']) }));
    const amend =
      !isWilling && this.mode === 'implement' && this.rarely(4) ? { checks: this.some(COMMANDS, 2) } : undefined;
    const decision = { text: 'Like so.', rulings, amend };
    if (play.next !== 'budget') return play.decide(decision);

    const { phase, round, turn, tree } = play.ledger;
    expect(() => play.decide({ ...decision, budget: { usd: play.spent.usd } })).toThrow('usd');
    play.decide({ ...decision, budget: { usd: play.spent.usd + 10 } });
    // A higher limit alone goes on from the step that was paused.
    if (!rulings.length && !amend) expect(play.ledger).toMatchObject({ phase, round, turn, tree, escalation: null });
  }
}

function expectTrueAgreement({ play, cleared, passedOn, behind }) {
  const { tree, terms, workerChecks } = play.ledger;
  const items = [...play.items.values()];
  expect(items.filter(({ id, status }) => status === 'open' && !id.startsWith('F'))).toEqual([]);
  expect(cleared).toBe(tree);
  expect(isVerified(play.ledger)).toBe(true);
  expect([...behind]).toEqual([]);
  for (const command of [...terms.checks, ...workerChecks]) {
    const isWaived = items.some(({ subject, status }) => subject === command && status === 'dismissed');
    if (!isWaived) expect(passedOn.get(tree)).toContain(command);
  }
}

/** Only a finding with a proof is called proven, a closed one's proof is run again, and a dropped one is disclosed. */
function expectProofsKept({ play, proofs, droppedProofs }) {
  const items = [...play.items.values()];
  const idsOf = (some) =>
    some
      .map(({ id }) => id)
      .sort()
      .join();
  const proven = items.filter(({ id }) => proofs.has(id));
  expect(idsOf(items.filter((item) => item.proven))).toBe(idsOf(proven));
  expect(idsOf(provenAndClosed(play.ledger))).toBe(idsOf(proven.filter(({ status }) => status === 'closed')));
  for (const id of droppedProofs) expect(play.ledger.items.find((item) => item.id === id)?.disclosed).toBe(true);
}

/** An item's history only grows, and its status changes only with a line there that says so. */
function expectNothingVanished(before, after) {
  for (const [id, old] of before) {
    const now = after.get(id);
    if (now.history.length === old.history.length && now.status === old.status) continue;
    expect(now.history.slice(0, old.history.length)).toEqual(old.history);
    expect(now.history.length, `${id} became ${now.status} in silence`).toBeGreaterThan(old.history.length);
  }
}

test.each(['implement', 'review'])(
  'in %s mode no finding vanishes, agreement is true, and there is always a way on',
  (mode) => {
    const seen = new Set();
    const dice = fc.array(fc.noBias(fc.nat(719)), { minLength: 20, maxLength: 500, size: 'max' });
    fc.assert(
      fc.property(dice, (rolls) => {
        const argument = new Argument(mode, [...rolls]);
        const { play } = argument;
        // Once the dice run out everyone is willing, and agreement must then come soon, from wherever they stand.
        for (let willingMoves = 0; play.next !== 'delivering'; willingMoves += Number(!argument.dice.length)) {
          expect(willingMoves).toBeLessThan(15);
          const before = new Map(play.items);
          argument.move(!argument.dice.length);
          expectNothingVanished(before, play.items);
          expectProofsKept(argument);
          const live = new Set(play.ledger.items.map(({ id }) => id));
          expect(live.size).toBe(play.ledger.items.length);
          for (const [id, { status }] of play.items)
            if (status === 'open' && !live.has(id)) throw new Error(`${id} is lost`);
          seen.add(play.next);
          if (argument.proofs.size) seen.add('proof');
          if (argument.droppedProofs.size) seen.add('dropped proof');
          if (argument.relapses.length) seen.add('relapse');
        }
        expectTrueAgreement(argument);
      }),
      { seed: SEED, numRuns: 400, endOnFailure: true },
    );
    const inBothModes = ['stalemate', 'question', 'blocked', 'budget', 'proof', 'delivering'];
    const wanted = mode === 'implement' ? [...inBothModes, 'dropped proof', 'relapse'] : inBothModes;
    expect([...seen], `what the seed ${SEED} reached`).toEqual(expect.arrayContaining(wanted));
  },
);
