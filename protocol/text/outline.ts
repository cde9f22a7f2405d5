// Makes a ledger's outline, with texts short enough for Temporal's history and Web UI.

import { type Ledger, nextCheck, openItems } from '../ledger/ledger.ts';
import type { Outline } from '../ledger/outline.ts';
import type { StoredEscalation } from '../ledger/waiting/escalations.ts';
import { escalationOf } from './escalations.ts';
import { cut, oneLine } from './shorten.ts';

const MAX_LISTED_ITEMS = 20;
const MAX_COMMAND_CHARACTERS = 60;
const MAX_QUESTION_CHARACTERS = 12_000;

/** Each text is redacted before it is cut, since half a secret can no longer be recognised. */
export async function outlineOf(
  ledger: Ledger,
  webhookCount: number,
  redact: (text: string) => Promise<string>,
): Promise<Outline> {
  const { mode, phase, round, turn, escalation } = ledger;
  const open = openItems(ledger);
  const check = phase === 'checks' ? nextCheck(ledger) : undefined;
  const listed = open
    .slice(0, MAX_LISTED_ITEMS)
    .map(async ({ id, claim }) => ({ id, claim: oneLine(await redact(claim)) }));
  return {
    mode,
    phase,
    round,
    turn,
    check: check ? oneLine(await redact(check), MAX_COMMAND_CHARACTERS) : null,
    escalation: escalation && shortEscalation(escalation),
    escalationCount: ledger.counts.escalations,
    openCount: open.length,
    webhookCount,
    open: await Promise.all(listed),
  };
}

/** The store has redacted it already. */
function shortEscalation(stored: StoredEscalation): Outline['escalation'] {
  const { cause: _, question, options, ...rest } = escalationOf(stored);
  return {
    ...rest,
    question: cut(question, MAX_QUESTION_CHARACTERS),
    options: options.slice(0, MAX_LISTED_ITEMS).map((option) => oneLine(option)),
  };
}
