// Discovery's first guess at set-up is the cheapest that usually works. Where it fails, these are the next.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { CheckRun } from '../../protocol/ledger/ledger.ts';
import type { Baseline } from '../../protocol/repository/baseline.ts';
import type { Remedy } from '../../protocol/repository/remedies.ts';
import { discover, discoverProject, type Files } from './discover.ts';
import { withBuild, withoutLockCheck } from './javascript.ts';
import type { Commands } from './project.ts';
import { likelyRemedy } from './remedy.ts';

export type RetryReason = 'outdated_lock' | 'not_built' | 'not_installed';

interface Outcome {
  commands: Commands;
  /** Those of the checks, or else that of the set-up command that failed. */
  runs: CheckRun[];
}

const MENDED_BY_INSTALL: (Remedy['kind'] | undefined)[] = ['missing_dependency', 'missing_program', 'needs_network'];

/** The set-up of `first` must be the discovered one, since the user's own is never replaced. */
export async function tryUntilSetUp(
  workspace: Files,
  { tree, startFolder }: Pick<Baseline, 'tree' | 'startFolder'>,
  first: Commands,
  run: (commands: Commands, reason?: RetryReason) => Promise<CheckRun[]>,
): Promise<Outcome> {
  async function attempt(commands: Commands, reason?: RetryReason): Promise<Outcome> {
    const runs = await run(commands, reason);
    const setup = withoutLockCheck(commands.setup, runs[0]);
    return setup ? attempt({ ...commands, setup }, 'outdated_lock') : { commands, runs };
  }

  const outcome = await attempt(first);
  const failure = outcome.runs.find(({ passed }) => !passed);
  if (!failure || !first.checks.includes(failure.command)) return outcome;
  const project = await discoverProject(workspace, tree, startFolder);
  if (!project || !isDeepStrictEqual(first, project.commands)) return outcome;

  const [manifest] = await workspace.readFiles(tree, [posix.join(project.folder, 'package.json')]);
  const building = withBuild(manifest?.toString(), failure);
  if (building) {
    const checks = first.checks.map((check) => (check === failure.command ? building : check));
    const built = await attempt({ ...outcome.commands, checks }, 'not_built');
    if (built.runs.every(({ passed }) => passed)) return built;
  }

  if (!mayLackInstall(failure)) return outcome;
  // An install also makes ignored files beside the sources, such as a version file, and a checkout gets none of those.
  const { files, readFiles } = workspace;
  const fresh = await discover({ files, readFiles, hasInstalled: () => false }, tree, startFolder);
  if (isDeepStrictEqual(fresh, first)) return outcome;
  const second = await attempt(fresh, 'not_installed');
  return second.runs.every(({ passed }) => passed) ? second : outcome;
}

function mayLackInstall(failure: CheckRun): boolean {
  const remedy = likelyRemedy(failure);
  return remedy ? MENDED_BY_INSTALL.includes(remedy.kind) : failure.exitCode !== null && !failure.tests?.passed;
}
