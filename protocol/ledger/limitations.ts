// What an agreement does not cover.
import type { RepositoryLimitation } from '../repository/limitations.ts';
import type { ApplyConflict } from '../repository/plans.ts';
import { type Item, type Ledger, roleOf } from './ledger.ts';
import { MODES } from './modes.ts';
import { groupSkipped, type SkippedFiles } from './skipped.ts';

export type Limitation =
  | RepositoryLimitation
  | { kind: 'no_check_ran' | 'only_worker_checks' | 'nothing_changed' }
  | { kind: 'check_waived'; id: string; command: string }
  | { kind: 'protection_waived'; id: string; path: string }
  | { kind: 'weakening_accepted'; id: string; by: Accepter; path: string; evidence: string }
  | { kind: 'check_dropped'; id: string; by: Accepter; command: string }
  | { kind: 'proof_dropped'; id: string }
  | { kind: 'finding_dismissed'; id: string; claim: string }
  | { kind: 'protection_unmatched'; entries: string[] }
  | SkippedFiles
  | { kind: 'stated_by_role'; role: string; text: string }
  | { kind: 'delivery_failed' | 'branch_failed'; message: string }
  | { kind: 'not_applied'; conflict: ApplyConflict };

type Accepter = 'user' | 'reviewer';

/** Those that the ledger knows of. The baseline and the delivery add their own. */
export function limitationsOf(ledger: Ledger): Limitation[] {
  const stated = (['author', 'challenger'] as const).flatMap((side) =>
    ledger.limitations[side].map((text): Limitation => ({ kind: 'stated_by_role', role: roleOf(ledger, side), text })),
  );
  return [
    ...checkLimitations(ledger),
    ...ledger.items.flatMap((item) => itemLimitation(item) ?? []),
    ...groupSkipped(ledger.skipped),
    ...stated,
  ];
}

function checkLimitations({ mode, checks, terms }: Ledger): Limitation[] {
  if (!MODES[mode].runsChecks || checks.some(({ command }) => terms.checks.includes(command))) return [];
  return [{ kind: checks.length ? 'only_worker_checks' : 'no_check_ran' }];
}

function itemLimitation({ id, kind, subject, status, disclosed, evidence }: Item): Limitation | undefined {
  const by = status === 'dismissed' ? 'user' : 'reviewer';
  if (status === 'dismissed' && kind === 'check') return { kind: 'check_waived', id, command: subject };
  if (status === 'dismissed' && kind === 'protected') return { kind: 'protection_waived', id, path: subject };
  if (!disclosed) return undefined;
  if (kind === 'weakening') return { kind: 'weakening_accepted', id, by, path: subject, evidence };
  if (kind === 'dropped') return { kind: 'check_dropped', id, by, command: subject };
  return { kind: 'proof_dropped', id };
}
