// Each limitation of a result, as a sentence.

import type { Concern } from '../ledger/evidence/weakening.ts';
import type { Limitation } from '../ledger/limitations.ts';
import { notDoneText } from './cross-check.ts';
import { outsideLimitationText } from './outside.ts';
import { applyConflictText } from './repository/conflicts.ts';
import { repositoryLimitationText } from './repository/limitations.ts';
import { pathListText } from './repository/paths.ts';
import { evidenceText } from './weakenings.ts';

const CONCERNS: Record<Concern, (subject: string) => string> = {
  files: (path) => `weakened tests in ${path}`,
  cross_check: (path) => `tests in ${path} that fail the cross-check`,
  fewer_tests: (command) => `that \`${command}\` runs fewer tests or skips more`,
  install: (command) => `the undeclared install \`${command}\``,
  fresh_clone: (command) => `that \`${command}\` fails in a fresh clone`,
};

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
      return `The ${limitation.by} accepted ${CONCERNS[limitation.concern](limitation.subject)} (${limitation.id}): ${evidenceText(limitation.evidence)}`;
    case 'weakening_noted':
      return `Hubo found ${CONCERNS[limitation.concern](limitation.subject)}: ${evidenceText(limitation.evidence)}`;
    case 'finding_dismissed':
      return `The user dismissed ${limitation.id} (${limitation.severity}): ${limitation.claim}`;
    case 'no_test_ran':
      return `The check \`${limitation.command}\` passed, but ran no test.`;
    case 'tests_failed':
      return `The check \`${limitation.command}\` exits with 0, but its output counts failed tests (${limitation.count}), as it did on the baseline.`;
    case 'check_rewrote_files':
      return `The check \`${limitation.command}\` rewrites ${limitation.paths.join(', ')}. So what was tested may not be what is delivered, and any later check ran without that.`;
    case 'fails_in_clone':
      return `${commandsText(limitation.commands)} passed in Hubo's checkout, but not in a fresh clone, where the change is committed.`;
    case 'copied_dependencies':
      return `${commandsText(limitation.commands)} passed with a copy of your ${limitation.folders.join(', ')}, and not in a fresh clone. Give a \`setup\` that installs what is needed, and Hubo can tell whether the change declares it all.`;
    case 'reads_commit_message':
      return `${commandsText(limitation.commands)} may judge commit messages, and did not run on the one that is delivered.`;
    case 'names_checkout':
      return `The path of Hubo's own checkout, which a clone does not have, stands in ${limitation.paths.join(', ')}.`;
    case 'attributes_changed':
      return `With the change to ${limitation.paths.join(', ')}, git may write other bytes in a clone than the checks ran on.`;
    case 'setup_rewrote_tests':
      return `Set-up rewrites ${limitation.paths.join(', ')}, so the tests that ran are not those that are delivered.`;
    case 'runs_before_tests':
      return `The change touches code that builds, installs or test runs start by themselves, and which can alter what the checks do: ${limitation.paths.join(', ')}.`;
    case 'reaches_tests':
      return `New code in ${limitation.path} can reach the test runner or tell that it is being tested, so the checks may prove less: \`${limitation.line}\``;
    case 'flaky_check':
      return `The check \`${limitation.command}\` both failed and passed on the same files, so its pass may be chance.`;
    case 'worker_install':
      return `The checks ran after the worker's own install command \`${limitation.command}\`.`;
    case 'cross_check_not_done':
      return notDoneText(limitation.reason);
    case 'check_dropped':
      return `The ${limitation.by} let the worker drop the failing check \`${limitation.command}\` (${limitation.id}).`;
    case 'proof_dropped':
      return `The reviewer dropped the proof of ${limitation.id}.`;
    case 'protection_unmatched':
      return `No file matches these entries of \`protect\`, which count from the repository's root: ${limitation.entries.map((entry) => JSON.stringify(entry)).join(', ')}.`;
    case 'files_skipped':
      return `The reviewer skipped ${limitation.count} files (${pathListText(limitation.places)}): ${limitation.reason}`;
    case 'file_skipped':
      return `The reviewer skipped ${limitation.path}: ${limitation.reason}`;
    case 'played_outside':
    case 'one_agent_played_both':
      return outsideLimitationText(limitation);
    case 'work_redacted':
      return `The reviewer did not see what looks like a secret, and was redacted, in ${limitation.paths.join(', ')}. Look at it yourself.`;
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

function commandsText(commands: string[]): string {
  return commands.map((command) => `\`${command}\``).join(', ');
}
