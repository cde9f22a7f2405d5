// When more rounds will not help, and how that is put to the user.
import { escalate } from './flow.ts';
import { closesByPassing, type Item, type Ledger, openItems, roleOf } from './ledger.ts';
import { MODES } from './modes.ts';

const MAX_DISPUTES = 2;
const MAX_ANSWERS = 5;
const MAX_RETURNS = 2;
const MAX_EVIDENCE_CHARACTERS = 4000;

/** `failedAgain` holds the checks that have just failed for the second time on one tree. */
export function stopAtStalemate(ledger: Ledger, failedAgain: Item[] = []): void {
  const goesToAndFro = ledger.counts.returns >= MAX_RETURNS;
  const cases = openItems(ledger).flatMap((item) => {
    const reason = failedAgain.includes(item) ? 'it failed twice running on the same files' : reasonFor(ledger, item);
    return reason || goesToAndFro ? [{ item, reason: reason ?? 'it is open' }] : [];
  });
  if (!cases.length && !goesToAndFro) return;

  const author = roleOf(ledger, 'author');
  const question = [
    goesToAndFro && 'The files have gone back to an earlier state for the second time. Say which state is right.',
    ...cases.map(({ item, reason }) => describe(ledger, item, reason)),
    cases.length &&
      `Uphold an id, and the ${author} must do what it requires. Dismiss it, and it is settled as things stand` +
        `${cases.some(({ item }) => closesByPassing(item)) ? ', with that check or path waived for the session' : ''}.` +
        ' Or answer in words, which both roles then follow.',
  ];
  escalate(ledger, {
    kind: 'stalemate',
    question: question.filter(Boolean).join('\n\n'),
    options: [],
    findingIds: cases.map(({ item }) => item.id),
  });
}

function reasonFor(ledger: Ledger, item: Item): string | undefined {
  if (!item.answer) {
    if (item.disputes >= MAX_DISPUTES) return 'it was disputed and kept open twice running';
    return item.answers >= MAX_ANSWERS ? `it is still open after ${item.answers} answers` : undefined;
  }
  // A decision sets `answers` to 0, and then the same answer does not stop the session again.
  if (item.answer.disposition !== MODES[ledger.mode].dispute || !item.answers) return undefined;
  if (item.kind === 'protected') return 'only you can lift the protection of a path';
  const failsOnBaseline = ledger.baselineChecks.some(({ command, passed }) => command === item.subject && !passed);
  return item.kind === 'check' && failsOnBaseline ? 'only you can waive a check' : undefined;
}

function describe(ledger: Ledger, item: Item, reason: string): string {
  const author = roleOf(ledger, 'author');
  const answer = item.history.findLast(({ by }) => by === author);
  const ruling = item.history.findLast(({ by, action }) => by === roleOf(ledger, 'challenger') && action === 'OPEN');
  const lines = [
    `${item.id} needs your decision: ${reason}.`,
    `Claim: ${indented(item.claim)}`,
    `Evidence: ${indented(item.evidence)}`,
    `Required: ${indented(item.requiredOutcome)}`,
    item.proof && `Proof, which Hubo saw fail: ${indented(item.proof.command)}`,
    answer && `The ${author} (${answer.action}): ${indented(answer.evidence)}`,
    ruling && `The ${ruling.by} (OPEN): ${indented(ruling.evidence)}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** So that no line of a role's text can pass for the other's position. A check's output says most at its end. */
function indented(text: string): string {
  const shown = text.length > MAX_EVIDENCE_CHARACTERS ? `…${text.slice(-MAX_EVIDENCE_CHARACTERS)}` : text;
  return shown.trim().toWellFormed().replaceAll('\n', '\n    ');
}
