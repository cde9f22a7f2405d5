// Runs the checks on the baseline as a session starts, so that one which cannot work is known before the work is paid
// for. A session with no checks gets the project's usual test command, if that passes.

import type { BaselineRan } from '../protocol/ledger/evidence/side-runs.ts';
import { type CheckRun, setupOf, termsKey } from '../protocol/ledger/ledger.ts';
import { MODES } from '../protocol/ledger/modes.ts';
import { secretsOf } from '../protocol/secrets.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { SetupFailed } from '../workspace/workspace.ts';
import type { RefereeAttempt } from './attempt.ts';
import { nullIfSetupFailed, runFresh, setupFailureOf, withReferee } from './clean-runs.ts';
import { discover } from './discovery/discover.ts';
import type { Commands } from './discovery/project.ts';
import { likelyRemedy } from './discovery/remedy.ts';
import { tryUntilSetUp } from './discovery/tries.ts';

/** The ledger leaves out the output, to stay small. After a restart the checks run again if that is needed. */
const remembered = new WeakMap<Workspace, { key: string; runs: CheckRun[] | null; commands: string[] }>();

export async function runBaseline(attempt: RefereeAttempt, key: string): Promise<BaselineRan> {
  const { ledger, baseline, workspace } = attempt;
  const found = ledger.discovers ? await discoverCommands(attempt) : null;
  workspace.dropEmittedCaches();
  const event = { type: 'baselineRan', key, tree: baseline.tree } as const;
  if (!found && !ledger.terms.checks.length) return { ...event, discovered: null, runs: [] };

  if (found) await attempt.change(({ state }) => Object.assign(state, { foundChecks: found.checks }));
  const { commands: discovered, runs } =
    found && !ledger.terms.setup.length
      ? await tryUntilSetUp(workspace, baseline, found, (commands) => runWith(commands, attempt, key))
      : { commands: found, runs: await runWith(found, attempt, key) };
  const failure = runs.find(({ passed }) => !passed);
  if (found && failure) workspace.dropEmittedCaches();
  const usualChecks = found ? [] : await usualChecksBeside(attempt, ledger.terms.checks);
  return { ...event, discovered, runs, usualChecks, remedy: (failure && likelyRemedy(failure)) ?? undefined };
}

/** Gives the runs of the checks, or else that of the set-up command that failed. */
async function runWith(discovered: Commands | null, attempt: RefereeAttempt, key: string): Promise<CheckRun[]> {
  const { ledger, baseline } = attempt;
  const terms = { ...ledger.terms, ...discovered };
  const spec = await attempt.spec();
  return withReferee(attempt, async (referee): Promise<CheckRun[]> => {
    attempt.workspace.dropEmittedCaches();
    const ground = { tree: baseline.tree, freshSetup: true, setup: setupOf(terms) };
    const all = await referee.runChecks(ground, terms.checks);
    remembered.set(attempt.workspace, { key, runs: all, commands: terms.checks });
    // An install command is the worker's own, and nothing that a role chose may reach the caches.
    const isUsersOwn = MODES[ledger.mode].delivers && !spec.ref && !spec.earlier;
    // A build can store a secret in its cache, where a later session would not know to hide it.
    const share = isUsersOwn && !secretsOf(terms).length;
    if (!terms.installs.length) await attempt.workspace.keepWarmCaches({ share });
    return all;
  }).catch((error) => {
    if (!(error instanceof SetupFailed)) throw error;
    return [setupFailureOf(error)];
  });
}

/** A check that runs a part of the tests can hide a break in the rest, so the roles are told of the usual commands. */
async function usualChecksBeside({ workspace, baseline }: RefereeAttempt, checks: string[]): Promise<string[]> {
  const usual = await discover(workspace, baseline.tree, baseline.startFolder ?? '');
  const stepsOf = (command: string): string[] => command.split('&&').map((step) => step.trim());
  const steps = new Set(checks.flatMap(stepsOf));
  return usual.checks.filter((command) => !stepsOf(command).every((step) => steps.has(step)));
}

/** Null if the baseline cannot be set up: an install command of the worker's may need a file that only the change has. */
export async function baselineRunsOf(attempt: RefereeAttempt, commands: string[]): Promise<CheckRun[] | null> {
  const { workspace, ledger, baseline } = attempt;
  const key = termsKey(ledger);
  const known = remembered.get(workspace);
  if (known?.key === key && commands.every((command) => known.commands.includes(command))) {
    return known.runs?.filter(({ command }) => commands.includes(command)) ?? null;
  }
  const runs = await runFresh(attempt, baseline.tree, commands).catch(nullIfSetupFailed);
  remembered.set(workspace, { key, runs, commands });
  return runs;
}

/** The user's own set-up, if there is any, takes the place of the one that is found. */
async function discoverCommands({ workspace, baseline, ledger }: RefereeAttempt): Promise<BaselineRan['discovered']> {
  const { setup, checks } = await discover(workspace, baseline.tree, baseline.startFolder ?? '');
  return checks.length ? { checks, setup: ledger.terms.setup.length ? ledger.terms.setup : setup } : null;
}
