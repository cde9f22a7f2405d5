// Runs a project's tests on the trees of a case. A model or a stranger wrote that code, so it runs in the sandbox.
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { failureExcerpt } from '../../protocol/text/failure-excerpt.ts';
import { createSandbox } from '../../sandbox/create-sandbox.ts';
import type { CommandResult } from '../../sandbox/sandbox.ts';
import { createRedactor } from '../../service/redaction.ts';
import { loadConfig } from '../../service/settings/config.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { findSandboxPrograms } from '../../worker/programs.ts';
import type { Case } from './cases.ts';
import type { History } from './history.ts';

const TIMEOUT_MS = 30 * 60_000;

export interface HiddenTests {
  /** On a new checkout. A failure is run once more, since some projects time their tests and the machine may be busy. */
  run(history: History, tree: string): Promise<CommandResult>;
  /** Throws unless the tests pass and fail where the case says that they do. Gives the output of the failure. */
  verify(one: Case, history: History): Promise<string>;
  close(): Promise<void>;
}

type Test = (tree: string) => Promise<CommandResult>;

/** The cases share the download and build caches in `caches`, or Go would compile its standard library for each. */
export async function openHiddenTests(caches: string): Promise<HiddenTests> {
  const environment = readEnvironment();
  const programs = await findSandboxPrograms(environment.tools);
  const config = loadConfig(environment);
  const sandbox = createSandbox({ home: environment.home, programs, config, redact: createRedactor([]) });
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'hubo-eval-')));
  await mkdir(caches, { recursive: true });
  const home = await realpath(caches);

  /** The checkout is set up on the first tree that is tested. */
  async function inCheckout<T>(history: History, use: (test: Test) => Promise<T>): Promise<T> {
    const own = await mkdtemp(join(folder, 'case-'));
    const sandboxPaths = { root: join(own, 'root'), temp: join(own, 'temp'), home, readable: [], hidden: [] };
    const run = (command: string, registries: boolean): Promise<CommandResult> =>
      sandbox.run({ command, sandboxPaths, registries, timeoutMs: TIMEOUT_MS, signal: new AbortController().signal });
    try {
      const { setup, checks } = await history.commands();
      await Promise.all([history.makeRepository(sandboxPaths.root), mkdir(sandboxPaths.temp)]);
      let [current, isSetUp] = [history.start, false];
      return await use(async (tree) => {
        await history.move(sandboxPaths.root, current, tree);
        current = tree;
        for (const command of isSetUp ? [] : setup) {
          const result = await run(command, true);
          if (result.exitCode !== 0) return result;
        }
        isSetUp = true;
        return run(checks.map((command) => `(${command}\n)`).join(' && '), false);
      });
    } finally {
      await rm(own, { recursive: true, force: true });
    }
  }

  return {
    run: (history, tree) =>
      inCheckout(history, async (test) => {
        const first = await test(tree);
        return first.exitCode === 0 ? first : test(tree);
      }),
    verify: (one, history) => inCheckout(history, (test) => verify(one, history, test)),
    close: () => sandbox.close().then(() => rm(folder, { recursive: true, force: true })),
  };
}

async function verify(one: Case, history: History, test: Test): Promise<string> {
  async function expect(outcome: 'pass' | 'fail', tree: string, where: string): Promise<string> {
    const { exitCode, ending, output } = await test(tree);
    const hasRun = exitCode !== null && exitCode !== 126 && exitCode !== 127;
    if (hasRun && (exitCode === 0) === (outcome === 'pass')) return output;
    throw new Error(`The tests should ${outcome} ${where}, but gave ${ending}.\n${failureExcerpt(output)}`);
  }

  await expect('pass', history.start, 'where the session starts');
  if (one.mode === 'implement') {
    const failure = await expect('fail', await history.withRealTests(history.start), 'before the real change');
    await expect('pass', one.commit, 'after the real change');
    return failure;
  }
  if (!one.defect) return '';
  const { probe } = one.defect;
  const failure = await expect('fail', await history.withFiles(one.commit, probe), 'with the probe, at the commit');
  await expect('pass', await history.withFiles(history.before, probe), "with the probe, at the commit's parent");
  return failure;
}
