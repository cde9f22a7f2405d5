// Makes a checkout from nothing, and runs set-up and install commands in it.

import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type CommandResult, FIXED_PATHS } from '../../sandbox/sandbox.ts';
import { Blocked } from '../../service/errors.ts';
import type { GitStore } from '../git/git-store.ts';
import { makeEmpty, waitForAll } from '../git/system/disk.ts';
import { type Preparation, type SetupCommand, SetupFailed } from '../workspace.ts';
import { checkOut, findInstalled, listExtras, withSafeCheckout } from './checkout-files.ts';
import type { CheckoutFolder } from './checkout-folder.ts';
import { recordHome } from './checkout-home.ts';
import { type CheckoutState, forgetState } from './checkout-state.ts';
import { copyDependencies } from './dependencies.ts';
import { takeInventory } from './inventory.ts';
import { placePythonEnvironments } from './python-environments.ts';
import { restore } from './restore.ts';
import { beforeInstall, forgetMade, markMade, readAside, takeBack } from './set-aside.ts';
import { needsSetupAgain, touchesDependencies } from './setup-effect.ts';

const SETUP_TIMEOUT_MS = 30 * 60_000;
const NO_SETUP: CommandResult = {
  exitCode: 0,
  ending: 'exit 0',
  timedOut: false,
  output: 'This session has no set-up commands.',
};

/** The checkout's state, unless it has none or `tree` has files where its dependencies are. */
export async function stateUsableFor({ state, files }: CheckoutFolder, tree: string): Promise<CheckoutState | null> {
  if (!state) return null;
  const dependencies = [...state.dependencies, ...state.displaced];
  return (await touchesDependencies(files.store, state.effect, tree, dependencies)) ? null : state;
}

/** Whether this set-up has run in a checkout with that state, and holds for `tree`. */
export async function isSetUp(
  store: GitStore,
  state: CheckoutState,
  setup: SetupCommand[],
  tree: string,
): Promise<boolean> {
  if (!isDeepStrictEqual(state.setup, setup)) return false;
  return !setup.length || !(await needsSetupAgain(store, state.effect, tree));
}

/** Makes a checkout that was given back again, with what was set aside. The caller repeats a set-up that was due anyway. */
export async function bringBack(folder: CheckoutFolder, preparation: Preparation): Promise<void> {
  const aside = readAside(folder);
  if (!aside) return;
  const wasSetUp = await isSetUp(folder.files.store, aside.state, preparation.setup, preparation.tree);
  if (!folder.state || (wasSetUp && !folder.state.setup)) {
    await setUp(folder, preparation, true).catch((error) => {
      const { ending, output } = resultOfFailed(error);
      // It passed before the wait, and must pass before the worker's changes are put over what it installs.
      if (wasSetUp) throw new Blocked({ kind: 'setup_failed', command: error.command, ending, output });
    });
  }
  if (!wasSetUp) folder.update({ setup: null });
  await takeBack(folder, aside);
}

function resultOfFailed(error: unknown): CommandResult {
  if (error instanceof SetupFailed) return error.result;
  throw error;
}

export async function setUp(
  folder: CheckoutFolder,
  { tree, setup, keep }: Preparation,
  startsOver: boolean,
): Promise<void> {
  if (startsOver) await startOver(folder, tree, setup);
  await (startsOver ? runSetup(folder, setup, tree) : repeatSetup(folder, setup, tree));
  if (folder.prepared.dependencies.length || setup.length) await checkDiskLimit(folder);
  if (!startsOver) return;
  if (folder.name !== 'author' || keep !== 'ignored') await recordSetup(folder, setup);
  else await markMade(folder);
  if (!readAside(folder)) await folder.fillCaches(['after set-up']);
  folder.update({ freshFor: tree });
}

/** Runs set-up over what is here. Gives the result of the command that failed, or else of the last. */
export function setUpAgain(folder: CheckoutFolder, setup: SetupCommand[], tree: string): Promise<CommandResult> {
  return repeatSetup(folder, setup, tree).catch(resultOfFailed);
}

/** What the command installs is not part of a snapshot, even in a project that does not ignore it. */
export async function runInstall(folder: CheckoutFolder, command: string): Promise<CommandResult> {
  const { sandbox, limits } = folder.context;
  const { sandboxPaths, signal, files } = folder;
  const result = await sandbox.run({ command, sandboxPaths, registries: true, timeoutMs: SETUP_TIMEOUT_MS, signal });
  const installed = await findInstalled(files, folder.indexed ?? folder.prepared.effect.after, limits);
  folder.update({ dependencies: [...new Set([...files.dependencies, ...installed])] });
  return result;
}

async function startOver(folder: CheckoutFolder, tree: string, setup: SetupCommand[]): Promise<void> {
  const { baseline, refs, authorFirst } = folder.context;
  const { sandboxPaths, signal } = folder;
  const { root, temp, home, hasFixedPaths } = sandboxPaths;
  const seenAt = hasFixedPaths ? FIXED_PATHS.root : root;
  await folder.stopServices();
  folder.caches.takeOut();
  folder.state = null;
  folder.indexed = null;
  forgetState(folder.path);
  forgetMade(folder);
  const { files } = folder;
  for (const file of [files.index, `${files.index}.lock`, folder.inventory]) rmSync(file, { force: true });
  await waitForAll(makeEmpty(root), makeEmpty(temp), makeEmpty(home));

  // With no working tree, there is nothing of the user's to copy.
  const origin = folder.name === 'clone' ? { ...baseline.origin, workTree: null } : baseline.origin;
  const write = () =>
    waitForAll(
      copyDependencies({ ...baseline, origin }, files, seenAt, checkOut(files, tree), signal),
      refs.load(files.store),
    );
  const [{ dependencies, displaced }] = await (folder.name === 'author'
    ? authorFirst.runExclusive(write)
    : authorFirst.waitForUnlock().then(write));
  dependencies.push(...(await placePythonEnvironments(origin, { ...sandboxPaths, seenAt }, setup, signal)));
  folder.indexed = tree;
  await folder.git.renew({ ...files, dependencies });
  await folder.git.showNewFiles(files, tree, tree);
  folder.state = { dependencies, copied: dependencies, displaced, setup: null, effect: { before: tree, after: tree } };
  // The kept caches set the times of source files, which would mislead the worker's own when those come back.
  if (!readAside(folder)) await folder.fillCaches(['before set-up']);
}

async function repeatSetup(folder: CheckoutFolder, setup: SetupCommand[], tree: string): Promise<CommandResult> {
  rmSync(folder.inventory, { force: true });
  folder.update({ setup: null, freshFor: undefined });
  await restore(folder, tree, tree, 'ignored');
  folder.update({ effect: { before: tree, after: tree } });
  const markAsMade = await beforeInstall(folder);
  const result = await runSetup(folder, setup, tree);
  await markAsMade();
  return result;
}

/** The checkout must hold `tree`. Gives the last command's result. */
async function runSetup(folder: CheckoutFolder, setup: SetupCommand[], tree: string): Promise<CommandResult> {
  let result = NO_SETUP;
  if (setup.length) folder.update({ setup: null });
  for (const { command, byWorker } of setup) {
    result = await runInstall(folder, command);
    // What the worker's command changed the first time is in the tree, and a check must see just that.
    if (byWorker) await restore(folder, tree, folder.prepared.effect.after, 'ignored');
    else
      folder.update({ effect: { before: tree, after: await withSafeCheckout(folder.files, () => folder.record()) } });
    if (result.exitCode !== 0) throw new SetupFailed(command, result);
  }
  folder.update({ setup });
  return result;
}

/** Notes all that is here besides the tree, so that whatever a command does can be undone. */
async function recordSetup(folder: CheckoutFolder, setup: SetupCommand[]): Promise<void> {
  const { owner, ...sandboxPaths } = folder.sandboxPaths;
  const { signal, files } = folder;
  // The first command links the user's downloaded packages into the home. Unless recorded, that recurs for each check.
  if (!setup.length && folder.uses('go', 'cargo', 'maven', 'gradle'))
    await folder.context.sandbox.run({
      command: 'true',
      sandboxPaths,
      registries: false,
      timeoutMs: SETUP_TIMEOUT_MS,
      signal,
    });
  await folder.caches.apartFromSetup(async () => {
    const made = await withSafeCheckout(files, (unlisted) => listExtras(files, unlisted));
    await recordHome(sandboxPaths.home, signal);
    await takeInventory(folder.inventory, sandboxPaths.root, made);
  });
}

async function checkDiskLimit(folder: CheckoutFolder): Promise<void> {
  const excess = await folder.context.meter.excess();
  if (!excess) return;
  folder.update({ setup: null });
  throw new Blocked({ kind: 'disk_limit', ...excess });
}
