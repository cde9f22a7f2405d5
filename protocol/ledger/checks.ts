// Hubo's own findings: failing checks, protected paths and weakened tests.
import { advance } from './flow.ts';
import { keepOpen, log, raise, type Statement, settle } from './items.ts';
import { type CheckRun, checkCommands, type Item, type ItemKind, type Ledger } from './ledger.ts';
import { MODES } from './modes.ts';
import { stopAtStalemate } from './stalemate.ts';

export interface ChecksConcluded {
  type: 'checksConcluded';
  /** For the failed commands that had not yet been tried on the baseline. */
  baselineChecks: Ledger['baselineChecks'];
  protectedPaths: string[];
  weakenings: { path: string; evidence: string }[];
  /** Closed findings whose proofs fail again. */
  relapses: { id: string; output: string }[];
}

export function concludeChecks(ledger: Ledger, event: ChecksConcluded): void {
  ledger.baselineChecks.push(...event.baselineChecks);
  const failedAgain = ledger.checks.flatMap((run) => judgeCheck(ledger, run));
  noteDroppedChecks(ledger);

  for (const path of event.protectedPaths) raiseOrKeepOpen(ledger, 'protected', path, protectedPath(path));
  for (const { path, evidence } of event.weakenings) noteWeakening(ledger, path, evidence);
  for (const item of ledger.items) {
    const isGone =
      (item.kind === 'protected' && !event.protectedPaths.includes(item.subject)) ||
      (item.kind === 'weakening' && !event.weakenings.some(({ path }) => path === item.subject));
    if (isGone) close(ledger, item, 'It is no longer in the change.');
  }

  ledger.checked = true;
  advance(ledger);
  stopAtStalemate(ledger, failedAgain);
}

/** Gives the check's finding if it has now failed twice running on one tree. */
function judgeCheck(ledger: Ledger, { command, passed, ending, output }: CheckRun): Item[] {
  const known = ledger.items.find((item) => ['check', 'dropped'].includes(item.kind) && item.subject === command);
  if (known?.kind === 'dropped') {
    // The worker names it again. Accepting that it was dropped does not mean that it may now fail.
    Object.assign(known, { kind: 'check', disclosed: false, unruled: false });
    if (known.status === 'dismissed') known.status = 'closed';
    log(ledger, known, 'hubo', 'NAMED', 'The worker names this check again.');
  }
  if (passed) {
    if (known) close(ledger, known, `\`${command}\` passes.`);
    return [];
  }
  const failedHereBefore = known?.status === 'open' && known.tree === ledger.tree;
  const onBaseline = ledger.baselineChecks.find((check) => check.command === command)?.passed ? 'passes' : 'fails too';
  const item = raiseOrKeepOpen(ledger, 'check', command, {
    severity: 'high',
    location: null,
    claim: `The check \`${command}\` fails (${ending}). On the baseline it ${onBaseline}.`,
    evidence: output,
    requiredOutcome: 'The check passes on a clean checkout, and is no weaker for it.',
  });
  return failedHereBefore ? [item] : [];
}

function noteDroppedChecks(ledger: Ledger): void {
  const commands = checkCommands(ledger);
  for (const item of ledger.items) {
    if (item.kind !== 'check' || item.status !== 'open' || commands.includes(item.subject)) continue;
    item.claim = `The worker stopped naming the check \`${item.subject}\` while it failed.`;
    item.requiredOutcome = 'The check is named again and passes, or the reviewer accepts that it was wrong.';
    Object.assign(item, { kind: 'dropped', unruled: true });
    log(ledger, item, 'hubo', 'DROPPED', item.claim);
  }
}

function noteWeakening(ledger: Ledger, path: string, evidence: string): void {
  const known = ledger.items.find((item) => item.kind === 'weakening' && item.subject === path);
  const statement: Statement = {
    severity: 'high',
    location: { path, line: 1 },
    claim: `The change weakens the tests or checks in ${path}.`,
    evidence,
    requiredOutcome: 'The weakening is undone, or the reviewer accepts that the task calls for it.',
  };
  // Accepting one removed test does not cover later removals from that file.
  if (known?.disclosed && known.evidence === evidence) return;
  if (known?.status !== 'open') {
    Object.assign(open(ledger, known, 'weakening', path, statement), { unruled: true, disclosed: false });
  } else if (known.evidence !== evidence) {
    log(ledger, Object.assign(known, statement), 'hubo', 'CHANGED', evidence);
  }
}

function protectedPath(path: string): Statement {
  return {
    severity: 'high',
    location: { path, line: 1 },
    claim: `The change touches the protected path ${path}.`,
    evidence: 'It differs from the baseline.',
    requiredOutcome: 'The path is as it was in the baseline.',
  };
}

/** Raises the finding of a command or path that fails, or keeps it open, unless the user has waived it. */
function raiseOrKeepOpen(ledger: Ledger, kind: ItemKind, subject: string, statement: Statement): Item {
  const known = ledger.items.find((item) => item.kind === kind && item.subject === subject);
  if (known?.status === 'dismissed') return known;
  if (known?.status !== 'open') return open(ledger, known, kind, subject, statement);
  keepOpen(ledger, known, MODES.implement.dispute);
  log(ledger, known, 'hubo', 'OPEN', statement.claim);
  return Object.assign(known, statement);
}

function open(ledger: Ledger, known: Item | undefined, kind: ItemKind, subject: string, statement: Statement): Item {
  if (!known) return Object.assign(raise(ledger, `H${++ledger.counts.hubo}`, kind, 'hubo', statement), { subject });
  log(ledger, known, 'hubo', 'REOPENED', statement.claim);
  return Object.assign(known, statement, { status: 'open', tree: ledger.tree });
}

function close(ledger: Ledger, item: Item, evidence: string): void {
  item.disclosed = false;
  if (item.status !== 'open') return;
  settle(item, 'closed');
  log(ledger, item, 'hubo', 'CLOSED', evidence);
}
