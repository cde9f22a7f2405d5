// Sessions on real repositories, with the real sandbox, driven as the service drives them.
import { randomUUID } from 'node:crypto';
import { afterAll } from 'vitest';
import { configSchema, type Limits } from '../../protocol/api/config.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { repositoryLimitationText } from '../../protocol/text/repository/limitations.ts';
import type { CheckoutName, Preparation, Source } from '../../workspace/workspace.ts';
import { createWorkspaces } from '../../workspace/workspaces.ts';
import { scratch } from '../support/repo.ts';
import { realSandbox } from '../support/sandbox.ts';

export const signal = new AbortController().signal;
export const sharedHome = scratch('home');
export const sandbox = await realSandbox(sharedHome);
afterAll(() => sandbox.close());

interface Options {
  home?: string;
  limits?: Partial<Limits>;
  mayUse?: (url: string) => Promise<boolean>;
}

/** Each call is like a start of the service. */
export function newWorkspaces({ home = sharedHome, limits, mayUse }: Options = {}) {
  return createWorkspaces({ home, sandbox, limits: configSchema.parse({ limits }).limits, mayUse });
}

/** The value as the store would return it, after a round trip through JSON. */
export const asStored = <T>(value: T): T => JSON.parse(JSON.stringify(value));

export async function begin(source: Source | string, options: Options = {}) {
  const workspaces = newWorkspaces(options);
  const id = randomUUID();
  const baseline = await workspaces.begin(id, typeof source === 'string' ? { repo: source } : source, signal);
  return resume(id, asStored(baseline), workspaces);
}

export function resume(id, baseline, workspaces = newWorkspaces()) {
  const workspace = workspaces.open(id, baseline);
  const role = (name: CheckoutName) => {
    const checkout = () => workspace.checkout(name);
    return {
      get root() {
        return checkout().sandboxPaths.root;
      },
      prepare: (more: Partial<Preparation> = {}) =>
        checkout().prepare({
          tree: baseline.startTree,
          setup: [],
          keep: name === 'author' ? 'ignored' : 'nothing',
          signal,
          ...more,
        }),
      install: (setup, command?: string, options?) => checkout().install(setup, command, signal, options),
      hasSetupOf: (tree: string) => checkout().hasSetupOf(tree),
      snapshot: () => checkout().snapshot(),
      /** Gives the command's output, and throws if it fails. */
      async bash(command: string) {
        const result = await sandbox.run({
          command,
          sandboxPaths: checkout().sandboxPaths,
          registries: false,
          timeoutMs: 60_000,
          signal,
        });
        if (result.exitCode !== 0) throw new Error(`${command}: ${result.ending}\n${result.output}`);
        return result.output.trimEnd();
      },
    };
  };
  const author = role('author');
  return {
    id,
    baseline,
    workspaces,
    workspace,
    author,
    referee: role('referee'),
    /** The snapshot after the worker has run this command on the start. */
    async work(command: string) {
      await author.prepare();
      await author.bash(command);
      return author.snapshot();
    },
    changed: async (tree: string) => (await workspace.changes(baseline.tree, tree)).map(({ path }) => path),
    text: async (tree: string, path: string) => (await workspace.readFiles(tree, [path]))[0]?.toString(),
    async deliver(tree: string) {
      const plan = asStored(await workspace.planBranch(tree, 'Change it'));
      return { ...(await workspace.makeBranch(plan)), commit: plan.commit };
    },
    async apply(tree: string) {
      const plan = asStored(await workspace.planApply(tree));
      return 'conflict' in plan ? plan : workspace.apply(plan);
    },
  };
}

/** The limitations as the user reads them. */
export const textOf = (limitations: RepositoryLimitation[]) => limitations.map(repositoryLimitationText).join('\n');

export const setupOf = (...commands: string[]) => commands.map((command) => ({ command, byWorker: false }));
