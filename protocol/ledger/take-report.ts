// What an accepted report does to the ledger.

import type { TurnLog } from './exchange/exchange.ts';
import { advance, beginRound, escalate } from './flow.ts';
import { keepOpen, log, raise, type Statement, settle } from './items.ts';
import { type Item, itemOf, type Ledger, roleOf } from './ledger.ts';
import { MODES, type Side } from './modes.ts';
import type { NewFinding, Proof, ProofResult, Report, Ruling, Skipped } from './reports.ts';
import { stopAtStalemate } from './waiting/stalemate.ts';

const LAST_COMMANDS = 3;

export interface Reported {
  type: 'reported';
  side: Side;
  report: Report;
  /** The worker's snapshot; for every other role, the tree that it judged. */
  tree: string;
  /** The tree differs from the last one, and the session has had it before. */
  returned: boolean;
  proofResults: Map<Proof, ProofResult>;
  /** The files of the change that the reviewer has not seen, if this is the reviewer. */
  skipped?: Skipped[];
  redacted?: string[];
  /** What Hubo saw the role do in this turn. */
  turnLog: TurnLog;
}

export function takeReport(ledger: Ledger, event: Reported): void {
  const { side, report } = event;
  countCommands(ledger, event);
  if (report.question) {
    const findingIds = report.responses.filter(({ disposition }) => disposition === 'NEEDS_USER').map(({ id }) => id);
    const { text, options = [] } = report.question;
    escalate(ledger, {
      kind: 'question',
      cause: { kind: 'question', role: roleOf(ledger, side), text },
      options,
      findingIds,
    });
    return;
  }
  ledger.limitations[side] = report.limitations;
  ledger.skipped = event.skipped ?? ledger.skipped;
  if (event.redacted) ledger.redacted = event.redacted;
  if (side === 'author') takeAuthorReport(ledger, event);
  else takeChallengerReport(ledger, event);
  stopAtStalemate(ledger);
}

function countCommands(ledger: Ledger, { side, turnLog: { commands } }: Reported): void {
  const { count = 0, last = [] } = ledger.ran?.[side] ?? {};
  const ran = { count: count + commands.length, last: [...last, ...commands].slice(-LAST_COMMANDS) };
  ledger.ran = { ...ledger.ran, [side]: ran };
}

function takeAuthorReport(ledger: Ledger, event: Reported): void {
  const { report } = event;
  const by = roleOf(ledger, 'author');
  ledger.tree = event.tree;
  ledger.summary = report.summary;
  ledger.commitMessage = report.commitMessage ?? ledger.commitMessage;
  ledger.workerChecks = report.checks ?? ledger.workerChecks;
  if (event.returned) ledger.counts.returns += 1;

  for (const { id, disposition, evidence } of report.responses) {
    const item = mustFind(ledger, id);
    if (!item.answer) item.answers += 1;
    item.answer = { disposition, evidence };
    log(ledger, item, by, disposition, evidence);
  }
  for (const id of report.withdrawn) {
    const item = mustFind(ledger, id);
    settle(item, 'withdrawn');
    log(ledger, item, by, 'WITHDRAWN', '');
  }
  for (const finding of report.findings) {
    const statement = statementOf(finding);
    const item = finding.id
      ? mustFind(ledger, finding.id)
      : raise(ledger, `F${++ledger.counts.review}`, 'review', by, statement);
    if (finding.id) {
      // The proof was for the old claim, and says nothing about a new one.
      if (statement.claim !== item.claim) Object.assign(item, { proof: null, proven: false });
      Object.assign(item, statement, { status: 'open' });
      log(ledger, item, by, 'REVISED', finding.evidence);
    }
    if (finding.proof) attachProof(item, finding.proof, event);
  }
  beginRound(ledger);
}

function takeChallengerReport(ledger: Ledger, event: Reported): void {
  const { report } = event;
  const by = roleOf(ledger, 'challenger');
  const idAt = (index: number): string => `${MODES[ledger.mode].prefix}${ledger.round}.${index + 1}`;

  for (const ruling of report.rulings) takeRuling(ledger, ruling, event);
  report.findings.forEach((finding, index) => {
    const item = raise(ledger, idAt(index), 'raised', by, statementOf(finding));
    if (finding.proof) attachProof(item, finding.proof, event);
  });
  report.critiques.forEach(({ about, challenge: claim, evidence, requiredReconciliation }, index) => {
    const statement = { claim, evidence, requiredOutcome: requiredReconciliation };
    raise(ledger, idAt(index), 'raised', by, { ...statement, severity: 'medium', location: null }).subject = about;
  });
  ledger.verdict = report.verdict ?? null;
  ledger.remarks = report.remarks;
  advance(ledger);
}

function takeRuling(ledger: Ledger, { id, status, evidence, proof }: Ruling, event: Reported): void {
  const item = mustFind(ledger, id);
  log(ledger, item, roleOf(ledger, 'challenger'), status, evidence);
  if (status === 'OPEN') keepOpen(ledger, item, MODES[ledger.mode].dispute);
  else settle(item, status === 'CLOSED' ? 'closed' : 'withdrawn');

  if (status !== 'OPEN' && item.kind !== 'raised') item.disclosed = true;
  // Its proof may still fail, so withdrawing the finding is disclosed like dropping the proof.
  if (status === 'WITHDRAWN' && item.proof) item.disclosed = true;
  if (proof === null && item.proof) Object.assign(item, { proof: null, proven: false, disclosed: true });
  if (proof && status !== 'WITHDRAWN') {
    // A first proof is new evidence, so the count of disputes restarts. A replacement does not restart it, or a
    // reviewer could put off the stalemate for ever.
    if (!item.proof && !item.disclosed) item.disputes = 0;
    attachProof(item, proof, event);
  }
}

function attachProof(item: Item, proof: Proof, { proofResults }: Reported): void {
  item.proof = { ...proof, output: '', ...proofResults.get(proof) };
  item.proven = true;
}

export function statementOf({ severity, location, claim, evidence, requiredOutcome }: NewFinding): Statement {
  return { severity, location: location ?? null, claim, evidence, requiredOutcome };
}

function mustFind(ledger: Ledger, id: string): Item {
  const item = itemOf(ledger, id);
  if (!item) throw new Error(`A report about ${id}, which is not in the ledger, was accepted.`);
  return item;
}
