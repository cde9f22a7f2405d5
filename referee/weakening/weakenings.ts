// Finds the ways in which a change makes the tests or the checks easier to pass. It reads text and runs nothing.
import type { ChecksConcluded } from '../../protocol/ledger/evidence/checks.ts';
import type { Change } from '../../workspace/workspace.ts';
import { alteredChecks } from './checks.ts';
import { disarmedAssertions } from './disarming.ts';
import { summarise } from './evidence.ts';
import { silencingComments } from './silencing-comments.ts';
import { silencingSettings } from './silencing-settings.ts';
import { weakenedTests } from './tests.ts';
import { type Read, versionsOf } from './versions.ts';

interface Input {
  changes: Change[];
  checks: string[];
  /** The commands that run before the checks. */
  setup?: string[];
  read: Read;
}

/** At most one result for a path. Its evidence stays the same for as long as the weakening does. */
export async function findWeakenings(input: Input): Promise<ChecksConcluded['weakenings']> {
  const versions = versionsOf(input.changes, input.read);
  const found = await Promise.all([
    weakenedTests(input.changes, versions),
    alteredChecks(input.checks, versions, input.setup),
    disarmedAssertions(input.changes, versions),
    silencingComments(input.changes, versions),
    silencingSettings(input.changes, versions),
  ]);
  return summarise(found.flat());
}
