// What an agreement does not cover.

import type { RepositoryLimitation } from '../repository/limitations.ts';
import type { ApplyConflict } from '../repository/plans.ts';
import { fewerTests } from './evidence/checks.ts';
import type { NotDone } from './evidence/cross-check.ts';
import type { Doubt } from './evidence/doubts.ts';
import { isRaised } from './evidence/hubo-items.ts';
import type { Weakening } from './evidence/weakening.ts';
import type { CheckRun } from './ledger.ts';
import { crossCheckOf, type Item, type Ledger, roleOf } from './ledger.ts';
import { MODES } from './modes.ts';
import { type OutsideLimitation, outsideLimitations } from './outside.ts';
import type { Severity } from './reports.ts';
import { groupSkipped, type SkippedFiles } from './skipped.ts';

export type Limitation =
  | RepositoryLimitation
  | OutsideLimitation
  | { kind: 'no_check_ran' | 'only_worker_checks' | 'nothing_changed' }
  | { kind: 'check_waived'; id: string; command: string }
  | { kind: 'protection_waived'; id: string; path: string }
  | ({ kind: 'weakening_accepted'; id: string; by: Accepter } & Weakening)
  | { kind: 'finding_dismissed'; id: string; severity: Severity; claim: string }
  | { kind: 'no_test_ran' | 'flaky_check' | 'worker_install'; command: string }
  | ({ kind: 'weakening_noted' } & Weakening)
  | Doubt
  | { kind: 'tests_failed'; command: string; count: number }
  | { kind: 'check_rewrote_files'; command: string; paths: string[] }
  | { kind: 'cross_check_not_done'; reason: NotDone }
  | { kind: 'check_dropped'; id: string; by: Accepter; command: string }
  | { kind: 'proof_dropped'; id: string }
  | { kind: 'protection_unmatched'; entries: string[] }
  | SkippedFiles
  | { kind: 'work_redacted'; paths: string[] }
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
    ...(MODES[ledger.mode].gatesOnChecks ? [...checkLimitations(ledger), ...runLimitations(ledger)] : []),
    ...ledger.items.flatMap((item) => itemLimitation(item) ?? []),
    ...groupSkipped(ledger.skipped),
    ...outsideLimitations(ledger.mode, ledger.outside),
    ...(ledger.redacted?.length ? [{ kind: 'work_redacted' as const, paths: ledger.redacted }] : []),
    ...stated,
  ];
}

function checkLimitations({ checks, terms }: Ledger): Limitation[] {
  if (checks.some(({ command }) => terms.checks.includes(command))) return [];
  return [{ kind: checks.length ? 'only_worker_checks' : 'no_check_ran' }];
}

/** What the runs showed that no finding in the result tells of. */
function runLimitations(ledger: Ledger): Limitation[] {
  const { checks, flakyChecks, terms } = ledger;
  const { objections = [], notDone = [] } = crossCheckOf(ledger) ?? {};
  const installs = terms.installs.filter((subject) => !isRaised(ledger, { concern: 'install', subject }));
  const weakenings = [
    ...fewerTests(ledger),
    ...objections.map(
      ({ path, evidence }): Weakening => ({ concern: 'cross_check', subject: path, evidence: [evidence] }),
    ),
  ];
  return [
    ...checks.flatMap(limitationsOfRun),
    ...((crossCheckOf(ledger) && ledger.verification?.doubts) || []),
    ...flakyChecks.map((command): Limitation => ({ kind: 'flaky_check', command })),
    ...installs.map((command): Limitation => ({ kind: 'worker_install', command })),
    ...weakenings
      .filter((one) => !isRaised(ledger, one))
      .map((one): Limitation => ({ kind: 'weakening_noted', ...one })),
    ...notDone.map((reason): Limitation => ({ kind: 'cross_check_not_done', reason })),
  ];
}

function limitationsOfRun({ command, tests, rewrote }: CheckRun): Limitation[] {
  const limitations: Limitation[] = [];
  if (tests?.failed) limitations.push({ kind: 'tests_failed', command, count: tests.failed });
  else if (tests && !tests.passed) limitations.push({ kind: 'no_test_ran', command });
  if (rewrote?.length) limitations.push({ kind: 'check_rewrote_files', command, paths: rewrote });
  return limitations;
}

function itemLimitation(item: Item): Limitation | undefined {
  const { id, kind, concern, subject, status, disclosed, severity, claim } = item;
  const evidence = item.observed ?? [{ kind: 'recorded', text: item.evidence }];
  const by = status === 'dismissed' ? 'user' : 'reviewer';
  if (status === 'dismissed' && kind === 'check') return { kind: 'check_waived', id, command: subject };
  if (status === 'dismissed' && kind === 'protected') return { kind: 'protection_waived', id, path: subject };
  if (status === 'dismissed' && (kind === 'raised' || kind === 'setup'))
    return { kind: 'finding_dismissed', id, severity, claim };
  if (!disclosed) return undefined;
  if (concern) return { kind: 'weakening_accepted', id, by, concern, subject, evidence };
  if (kind === 'dropped') return { kind: 'check_dropped', id, by, command: subject };
  return { kind: 'proof_dropped', id };
}
