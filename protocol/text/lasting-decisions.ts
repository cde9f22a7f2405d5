// A decision as sentences that still make sense in a later session, where its ids and its question are unknown.
import type { Decision } from '../api/request.ts';
import type { Critique, Finding, Session } from '../api/session.ts';
import { asPlainText } from './formats/transcript.ts';
import { oneLine } from './shorten.ts';

const MAX_QUOTED_CHARACTERS = 400;

export function lastingDecisions(
  { findings, critiques, escalation }: Pick<Session, 'findings' | 'critiques' | 'escalation'>,
  { text = '', rulings = [] }: Pick<Decision, 'text' | 'rulings'>,
): string[] {
  const words = oneLine(text, Infinity);
  const ruled = rulings.flatMap(({ id, ruling }) => {
    const item = [...findings, ...critiques].find((one) => one.id === id);
    return item ? [rulingText(item, ruling), words].filter(Boolean).join(' ') : [];
  });
  if (ruled.length || !words) return ruled;
  const cause = escalation?.cause;
  return [cause?.kind === 'question' ? `Asked ${quoted(cause.text)}, the user answered: ${words}` : words];
}

/** It leaves out the line, which will have moved by next week. */
function rulingText(item: Finding | Critique, ruling: 'uphold' | 'dismiss'): string {
  const [claim, outcome] =
    'claim' in item ? [item.claim, item.requiredOutcome] : [item.challenge, item.requiredReconciliation];
  const place = 'location' in item && item.location ? ` in ${item.location.path}` : '';
  return ruling === 'dismiss'
    ? `Not a defect${place}: ${quoted(claim)}.`
    : `A defect${place}: ${quoted(claim)}. Required: ${quoted(outcome)}.`;
}

function quoted(text: string): string {
  return `"${oneLine(asPlainText(text), MAX_QUOTED_CHARACTERS).replace(/\.$/, '')}"`;
}
