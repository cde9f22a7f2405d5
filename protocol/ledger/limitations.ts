// What an agreement does not cover.
import { type Item, type Ledger, roleOf } from './ledger.ts';
import { MODES } from './modes.ts';

export function limitationsOf(ledger: Ledger): string[] {
  const admitted = (['author', 'challenger'] as const).flatMap((side) =>
    ledger.limitations[side].map((limitation) => `The ${roleOf(ledger, side)} says: ${limitation}`),
  );
  return [
    ...checkLimitations(ledger),
    ...ledger.items.flatMap((item) => itemLimitation(item) ?? []),
    ...ledger.skipped.map(({ path, reason }) => `The reviewer skipped ${path}: ${reason}`),
    ...admitted,
  ];
}

function checkLimitations({ mode, checks, terms }: Ledger): string[] {
  if (!MODES[mode].runsChecks || checks.some(({ command }) => terms.checks.includes(command))) return [];
  return [checks.length ? 'Only checks that the worker chose were run.' : 'No check ran on this change.'];
}

function itemLimitation({ id, kind, subject, status, disclosed, evidence }: Item): string | undefined {
  const who = status === 'dismissed' ? 'The user' : 'The reviewer';
  if (status === 'dismissed' && kind === 'check') return `The user waived the failing check \`${subject}\` (${id}).`;
  if (status === 'dismissed' && kind === 'protected') return `The user waived the protection of ${subject} (${id}).`;
  if (!disclosed) return undefined;
  if (kind === 'weakening') return `${who} accepted weakened tests in ${subject} (${id}): ${evidence}`;
  if (kind === 'dropped') return `${who} let the worker drop the failing check \`${subject}\` (${id}).`;
  return `The reviewer dropped the proof of ${id}.`;
}
