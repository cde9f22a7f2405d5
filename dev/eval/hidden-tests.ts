// Runs a case's hidden tests on a change. A model wrote that change, so all that touches it happens in the sandbox:
// even copying a file over it could follow a link out of the checkout.
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createSandbox } from '../../sandbox/create-sandbox.ts';
import type { CommandResult, Sandbox, SandboxPaths } from '../../sandbox/sandbox.ts';
import { createRedactor } from '../../service/redaction.ts';
import { loadConfig } from '../../service/settings/config.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { findSandboxPrograms } from '../../worker/programs.ts';
import type { Case, Edit } from './cases.ts';
import { buildRepository, writeFiles } from './repository.ts';

const PREPARE_TIMEOUT_MS = 30 * 60_000;

export interface HiddenTests {
  run(one: Case, change: Edit | Uint8Array): Promise<CommandResult>;
  /** Throws unless they fail on the case as it is given (or pass, if it has no defect), and pass on its solution. */
  verify(one: Case): Promise<void>;
  close(): Promise<void>;
}

export async function openHiddenTests(): Promise<HiddenTests> {
  const environment = readEnvironment();
  const { home, tools } = environment;
  const programs = await findSandboxPrograms(tools);
  const sandbox = createSandbox({ home, programs, config: loadConfig(environment), redact: createRedactor([]) });
  const run = (one: Case, change: Edit | Uint8Array, home?: string) =>
    inCheckout((sandboxPaths) => test(one, change, sandbox, { ...sandboxPaths, home: home ?? sandboxPaths.home }));
  // Cases that install nothing are verified with one home, or Go would compile its standard library for each of them.
  const sharedHome = await temporaryFolder();

  async function verify(one: Case): Promise<void> {
    if (!one.hidden) return;
    const expect = async (passes: boolean, change: Edit, what: string) => {
      const { exitCode, ending, output } = await run(one, change, one.setup ? undefined : sharedHome);
      const cannotRun = exitCode === 126 || exitCode === 127;
      if (!cannotRun && passes === (exitCode === 0)) return;
      throw new Error(
        `The hidden tests of ${one.id} should ${passes ? 'pass' : 'run and fail'} ${what}, but gave ${ending}. ` +
          `Install what they need, fix the case, or leave it out with --only.\n${output}`,
      );
    };
    await expect(one.mode === 'review' && one.defects.length === 0, {}, 'on the case as it is given');
    if (one.solution) await expect(true, one.solution, 'on its solution');
  }
  return { run, verify, close: () => sandbox.close().then(() => rm(sharedHome, { recursive: true, force: true })) };
}

async function test(
  one: Case,
  change: Edit | Uint8Array,
  sandbox: Sandbox,
  sandboxPaths: SandboxPaths,
): Promise<CommandResult> {
  if (!one.hidden) throw new Error(`${one.id} has no hidden tests.`);
  const run = (command: string, registries: boolean, timeoutMs = PREPARE_TIMEOUT_MS) =>
    sandbox.run({ command, sandboxPaths, registries, timeoutMs, signal: new AbortController().signal });
  await buildRepository(one, sandboxPaths.root);
  const applyChange = await stage(change, sandboxPaths.temp, 'change');
  const addTests = await stage(one.hidden.files ?? {}, sandboxPaths.temp, 'hidden');

  // A change that breaks the set-up, or keeps the tests from being added, has failed them.
  for (const command of [applyChange, ...(one.setup ?? []), addTests]) {
    const result = await run(command, one.setup?.includes(command) ?? false);
    if (result.exitCode !== 0) return result;
  }
  return run(one.hidden.command, false, one.hidden.timeoutSeconds * 1000);
}

/** Puts an edit where the sandbox can read it, and gives the command that makes it. */
async function stage(edit: Edit | Uint8Array, temp: string, name: string): Promise<string> {
  if (typeof edit === 'string' || edit instanceof Uint8Array) {
    await writeFile(join(temp, name), edit);
    return edit.length > 0 ? `git apply "$TMPDIR/${name}"` : 'true';
  }
  await mkdir(join(temp, name));
  await writeFiles(join(temp, name), edit);
  return `cp -Rf "$TMPDIR/${name}/." .`;
}

async function inCheckout<T>(use: (sandboxPaths: SandboxPaths) => Promise<T>): Promise<T> {
  const folder = await temporaryFolder();
  const folders = { root: join(folder, 'root'), temp: join(folder, 'temp'), home: join(folder, 'home') };
  try {
    await Promise.all(Object.values(folders).map((path) => mkdir(path)));
    return await use({ ...folders, readable: [], hidden: [] });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function temporaryFolder(): Promise<string> {
  return realpath(await mkdtemp(join(tmpdir(), 'hubo-eval-')));
}
