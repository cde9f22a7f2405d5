// Each limitation of a result, as a sentence.
import type { Limitation } from '../ledger/limitations.ts';
import { applyConflictText } from './repository-conflicts.ts';
import { repositoryLimitationText } from './repository-limitations.ts';
import { pathListText } from './repository-paths.ts';

export function limitationText(limitation: Limitation): string {
  switch (limitation.kind) {
    case 'no_check_ran':
      return 'No check ran on this change.';
    case 'only_worker_checks':
      return 'Only checks that the worker chose were run.';
    case 'nothing_changed':
      return 'Nothing was changed, so there is no branch.';
    case 'check_waived':
      return `The user waived the failing check \`${limitation.command}\` (${limitation.id}).`;
    case 'protection_waived':
      return `The user waived the protection of ${limitation.path} (${limitation.id}).`;
    case 'weakening_accepted':
      return `The ${limitation.by} accepted weakened tests in ${limitation.path} (${limitation.id}): ${limitation.evidence}`;
    case 'check_dropped':
      return `The ${limitation.by} let the worker drop the failing check \`${limitation.command}\` (${limitation.id}).`;
    case 'proof_dropped':
      return `The reviewer dropped the proof of ${limitation.id}.`;
    case 'finding_dismissed':
      return `The user dismissed ${limitation.id}: ${limitation.claim}`;
    case 'protection_unmatched':
      return `No file matches these entries of \`protect\`, which count from the repository's root: ${limitation.entries.map((entry) => JSON.stringify(entry)).join(', ')}.`;
    case 'files_skipped':
      return `The reviewer skipped ${limitation.count} files (${pathListText(limitation.places)}): ${limitation.reason}`;
    case 'file_skipped':
      return `The reviewer skipped ${limitation.path}: ${limitation.reason}`;
    case 'stated_by_role':
      return `The ${limitation.role} says: ${limitation.text}`;
    case 'delivery_failed':
      return `Nothing could be delivered, but the diff is there to fetch: ${limitation.message}`;
    case 'branch_failed':
      return `The branch could not be made: ${limitation.message}`;
    case 'not_applied':
      return `The change was not applied: ${applyConflictText(limitation.conflict)}`;
    default:
      return repositoryLimitationText(limitation);
  }
}
