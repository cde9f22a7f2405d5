// Drives the ledger as the activities do, with no I/O: a tree is any string.

import { dueSideRun } from '../../protocol/ledger/evidence/side-runs.ts';
import { entryOf } from '../../protocol/ledger/exchange/entries.ts';
import { newLedger, nextCheck } from '../../protocol/ledger/ledger.ts';
import { record } from '../../protocol/ledger/record.ts';
import { refusalsOf } from '../../protocol/ledger/refusals.ts';
import { parseReport } from '../../protocol/ledger/reports.ts';
import { DEFAULT_BUDGET } from '../../protocol/ledger/waiting/budget.ts';
import { decisionRefusal } from '../../protocol/ledger/waiting/decisions.ts';
import { exchangeEntryOf } from '../../protocol/text/entries.ts';

export class Play {
  /** Every item there has been, as the store keeps them. */
  items = new Map();
  entries = [];
  trees = new Set(['baseline']);
  spent = { usd: 0, minutes: 0, rounds: 0 };

  constructor(mode = 'implement', terms = {}) {
    const engines = { author: 'default', challenger: 'default' };
    const defaults = { setup: [], installs: [], checks: [], protect: [], checkTimeoutSeconds: 1, engines };
    this.ledger = newLedger(mode, { ...defaults, budget: DEFAULT_BUDGET, ...terms });
    this.record({ type: 'prepared', tree: 'baseline', terms: {} });
  }

  /** Ends the runs that go on beside a turn, as a report or a round of checks waits for them. */
  finishSideRuns(verified = {}) {
    const results = {
      baselineRan: { tree: 'baseline', runs: [], discovered: null },
      targetChecked: { runs: [], weakenings: [] },
      verified: { reruns: [], setupFailure: null, crossCheck: null, ...verified },
    };
    for (let due = dueSideRun(this.ledger); due; due = dueSideRun(this.ledger))
      this.record({ ...due, ...results[due.type] });
    return this;
  }

  record(event) {
    const before = this.ledger;
    this.ledger = record(before, event);
    for (const item of this.ledger.items) this.items.set(item.id, item);
    const entry = entryOf(before, this.ledger, event);
    if (entry) this.entries.push(exchangeEntryOf(entry));
    return this;
  }

  beginTurn() {
    return this.record({ type: 'guidanceHeard', side: this.ledger.phase, guidance: this.ledger.guidance.given });
  }

  /** Gives the refusals, which are none if the report was taken. */
  submit(fields, tree = this.ledger.tree) {
    if (!fields.question) this.finishSideRuns();
    const side = this.ledger.phase;
    const report = parseReport(this.ledger.mode, side, { summary: 'Done.', ...fields });
    const refusals = typeof report === 'string' ? [report] : refusalsOf(this.ledger, side, report, tree);
    if (refusals.length) return refusals;
    const returned = !report.question && tree !== this.ledger.tree && this.trees.has(tree);
    if (!report.question) this.trees.add(tree);
    const turnLog = { filesRead: [], commands: [] };
    this.record({ type: 'reported', side, report, tree, returned, turnLog, proofResults: new Map() });
    return [];
  }

  /** A whole turn, whose report must be taken. */
  report(fields = {}, tree = undefined) {
    const refusals = this.beginTurn().submit(fields, tree);
    if (refusals.length) throw new Error(refusals.join('\n'));
    return this;
  }

  respond(answers, tree, more) {
    return this.report({ responses: rows(answers, 'disposition'), ...more }, tree);
  }

  rule(verdict, rulings = {}, more = {}) {
    return this.report({ verdict, rulings: rows(rulings, 'status'), ...more });
  }

  check({
    failing = [],
    failingOnBaseline = [],
    protectedPaths = [],
    weakenings = [],
    tests = null,
    relapses = [],
  } = {}) {
    if (this.ledger.phase !== 'checks') throw new Error(`It is not time for checks, but for ${this.ledger.phase}.`);
    if (this.finishSideRuns().ledger.phase !== 'checks') return this;
    for (let command = nextCheck(this.ledger); command; command = nextCheck(this.ledger)) {
      const exitCode = Number(failing.includes(command));
      this.record({
        type: 'checkRan',
        run: {
          command,
          passed: !exitCode,
          exitCode,
          ending: `exit ${exitCode}`,
          output: 'out',
          tests,
          hasOwnSetup: true,
        },
      });
    }
    const baselineChecks = failing.map((command) => ({ command, passed: !failingOnBaseline.includes(command) }));
    return this.record({ type: 'checksConcluded', baselineChecks, protectedPaths, weakenings, relapses });
  }

  decide(fields) {
    const decision = { escalationId: this.ledger.escalation.id, ...fields };
    const refusal = decisionRefusal(this.ledger, decision, this.spent);
    if (refusal) throw new Error(refusal);
    return this.record({ type: 'decided', decision, by: 'user' });
  }

  get statuses() {
    return Object.fromEntries([...this.items].map(([id, { status }]) => [id, status]));
  }

  /** The kind of escalation that is open, or else the phase. */
  get next() {
    return this.ledger.escalation?.kind ?? this.ledger.phase;
  }
}

export function rows(byId, field) {
  return Object.entries(byId).map(([id, value]) => ({ id, [field]: value, evidence: `About ${id}: ${value}.` }));
}

export function finding(claim = 'It is wrong.', more = {}) {
  return { severity: 'high', claim, evidence: 'Seen.', requiredOutcome: 'Mend it.', ...more };
}

export function critique(about) {
  return { about, challenge: 'Doubtful.', evidence: 'Seen.', requiredReconciliation: 'Correct it.' };
}
