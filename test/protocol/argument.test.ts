// Random arguments, with reports that break the rules too, against what must hold after every move.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { awaitingAnswer, awaitingRuling, canonicalReview, openItems } from '../../protocol/ledger/ledger.ts';
import { MODES } from '../../protocol/ledger/modes.ts';
import { critique, finding, Play, rows } from './play.ts';

const COMMANDS = ['lint', 'test', 'own'];
const DISPOSITIONS = { implement: ['FIXED', 'PUSHBACK'], review: ['ACCEPTED', 'REVISED', 'WITHDRAWN', 'DEFENDED'] };

/** Plays the two roles, the checks and the user from a list of random numbers, and keeps its own record of events. */
class Argument {
  passedOn = new Map();
  cleared = null;
  /** The sides whose last turn began before the last note or answer. */
  behind = new Set();
  turnBegun = 0;

  constructor(mode, dice) {
    this.play = new Play(mode, { checks: mode === 'implement' ? ['lint', 'test'] : [] });
    this.dice = dice;
    this.mode = mode;
  }

  roll = (sides) => (this.dice.pop() ?? 0) % sides;
  pick = (options) => options[this.roll(options.length)];
  rarely = (sides = 6) => this.roll(sides) === sides - 1;
  some = (options, sides) => options.filter(() => this.rarely(sides));

  move(isWilling) {
    const { play } = this;
    if (play.ledger.escalation) return this.decide(isWilling);
    if (!isWilling && this.rarely(12)) return play.record({ type: 'paused', kind: 'blocked', question: 'No key.' });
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
    const refusals = play.next === 'author' ? this.answer(isWilling) : this.judge(isWilling);
    if (isWilling) expect(refusals).toEqual([]);
  }

  answer(isWilling) {
    const { play, mode } = this;
    const due = awaitingAnswer(play.ledger).filter(() => isWilling || !this.rarely(10));
    const choose = () => (isWilling ? DISPOSITIONS[mode][0] : this.pick(DISPOSITIONS[mode]));
    const responses = rows(Object.fromEntries(due.map(({ id }) => [id, choose()])), 'disposition');
    if (mode === 'implement') {
      const checks = this.rarely() ? this.some(['own'], 2) : undefined;
      return play.submit({ responses, checks }, isWilling ? `new ${play.ledger.turn}` : `tree ${this.roll(4)}`);
    }
    const ids = isWilling ? [] : canonicalReview(play.ledger).map(({ id }) => id);
    const findings = [...this.some(ids, 3), ...this.some([undefined], 2)].map((id) =>
      finding(`Claim ${this.roll(9)}`, { id }),
    );
    return play.submit({ responses, findings, withdrawn: this.some(ids, 4) });
  }

  judge(isWilling) {
    const { play, mode } = this;
    const due = awaitingRuling(play.ledger).filter(() => isWilling || !this.rarely(10));
    const choose = () => (isWilling ? 'CLOSED' : this.pick(['OPEN', 'OPEN', 'CLOSED', 'WITHDRAWN']));
    const rulings = rows(Object.fromEntries(due.map(({ id }) => [id, choose()])), 'status');
    const raised = (isWilling ? [] : this.some([1, 2], 3)).map(() =>
      mode === 'implement' ? finding() : critique(this.pick(['omission', 'F1'])),
    );
    const verdict = isWilling || this.rarely(3) ? 'CLEAR' : 'FINDINGS';
    const { tree } = play.ledger;
    const refusals = play.submit({ verdict, rulings, [MODES[mode].raises]: raised });
    if (!refusals.length) this.cleared = verdict === 'CLEAR' ? tree : null;
    return refusals;
  }

  check(isWilling) {
    const some = (options) => (isWilling ? [] : this.some(options, 5));
    const failing = some(COMMANDS);
    const weakenings = some(['a.test.js']).map((path) => ({ path, evidence: `Case ${this.roll(2)} is gone.` }));
    this.play.check({ failing, failingOnBaseline: some(COMMANDS), protectedPaths: some(['spec']), weakenings });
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
    play.decide({ text: 'Like so.', rulings, amend });
  }
}

function expectTrueAgreement({ play, cleared, passedOn, behind }) {
  const { tree, terms, workerChecks } = play.ledger;
  const items = [...play.items.values()];
  expect(items.filter(({ id, status }) => status === 'open' && !id.startsWith('F'))).toEqual([]);
  expect(cleared).toBe(tree);
  expect([...behind]).toEqual([]);
  for (const command of [...terms.checks, ...workerChecks]) {
    const isWaived = items.some(({ subject, status }) => subject === command && status === 'dismissed');
    if (!isWaived) expect(passedOn.get(tree)).toContain(command);
  }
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
          const live = new Set(play.ledger.items.map(({ id }) => id));
          expect(live.size).toBe(play.ledger.items.length);
          for (const [id, { status }] of play.items)
            if (status === 'open' && !live.has(id)) throw new Error(`${id} is lost`);
          seen.add(play.next);
        }
        expectTrueAgreement(argument);
      }),
      { seed: 20_270_102, numRuns: 400, endOnFailure: true },
    );
    expect([...seen]).toEqual(expect.arrayContaining(['stalemate', 'question', 'blocked', 'delivering']));
  },
);
