// The work of `hubo init`: runs a project's set-up and checks as a session would, with no service and no model.
import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { RepoConfig } from '../protocol/api/request.ts';
import type { CheckRun } from '../protocol/ledger/ledger.ts';
import type { Baseline } from '../protocol/repository/baseline.ts';
import type { Remedy } from '../protocol/repository/remedies.ts';
import { secretsIn } from '../protocol/secrets.ts';
import { setupFailureOf, withReferee } from '../referee/clean-runs.ts';
import { discoverProject } from '../referee/discovery/discover.ts';
import type { Commands } from '../referee/discovery/project.ts';
import { likelyRemedy } from '../referee/discovery/remedy.ts';
import { type RetryReason, tryUntilSetUp } from '../referee/discovery/tries.ts';
import { createSandbox } from '../sandbox/create-sandbox.ts';
import type { CommandResult, Sandbox } from '../sandbox/sandbox.ts';
import { makeHome } from '../service/home.ts';
import { createRedactor } from '../service/redaction.ts';
import { loadConfig } from '../service/settings/config.ts';
import type { Environment } from '../service/settings/environment.ts';
import { SetupFailed, type Workspace, type Workspaces } from '../workspace/workspace.ts';
import { createWorkspaces } from '../workspace/workspaces.ts';
import { findSandboxPrograms } from './programs.ts';

type Settings = Pick<RepoConfig, 'setup' | 'checks' | 'env' | 'services'>;

interface TrialRequest {
  /** An absolute path in a repository. */
  repo: string;
  pythonEnvironment?: string;
  /** Each replaces that of hubo.json, but for an `env` with variables, which adds to it. */
  given: Settings;
  checkTimeoutSeconds: number;
  signal: AbortSignal;
  /** Called before anything runs, and again if the plan changes, which voids the runs so far. It may throw to end the trial. */
  onPlan(plan: Plan, reason?: RetryReason): void;
  onStart(command: string): void;
  onRun(run: TrialRun): void;
}

export interface Plan extends Required<Settings> {
  baseline: Baseline;
  /** Whether the checks come from the project's manifests. */
  isDiscovered: boolean;
  /** The hubo.json that should hold the plan, from the repository's root. It may not exist. */
  configPath: string;
}

export interface TrialRun extends CheckRun {
  kind: 'setup' | 'check' | 'service';
  remedy: Remedy | null;
}

/** Stops at the first command that fails. Throws `CannotBegin`, `Blocked` and the signal's reason. */
export async function tryProject(environment: Environment, request: TrialRequest): Promise<Plan> {
  const { home, tools } = environment;
  makeHome(home);
  const config = loadConfig(environment);
  const plain = createSandbox({ home, programs: await findSandboxPrograms(tools), config, redact: createRedactor([]) });
  let plan: Plan | undefined;
  let last: CommandResult | undefined;
  const sandbox: Sandbox = {
    ...plain,
    async run(command) {
      request.onStart(command.command);
      last = await plain.run({ ...command, env: plan?.env, services: plan?.services });
      return last;
    },
  };
  const workspaces = createWorkspaces({ home, sandbox, limits: config.limits });
  const id = `init-${process.pid}`;
  try {
    await removeAbandoned(workspaces, home);
    const baseline = await workspaces.begin(
      id,
      { repo: request.repo, pythonEnvironment: request.pythonEnvironment },
      request.signal,
    );
    const workspace = workspaces.open(id, baseline);
    const first = await planOf(workspace, baseline, request.given);
    const run = (commands: Commands, reason?: RetryReason): Promise<CheckRun[]> => {
      plan = { ...first, ...commands };
      request.onPlan(plan, reason);
      return runPlan(plan, workspace, sandbox, request, (kind, one) => request.onRun(explained(kind, one, last)));
    };
    const commands = { setup: first.setup, checks: first.checks };
    if (request.given.setup ?? baseline.config.setup) await run(commands);
    else await tryUntilSetUp(workspace, baseline, commands, run);
    return plan ?? first;
  } finally {
    await sandbox.close();
    await workspaces.remove(id);
  }
}

async function planOf(workspace: Workspace, baseline: Baseline, given: Settings): Promise<Plan> {
  const { config, configPath } = baseline;
  const project = await discoverProject(workspace, baseline.tree, baseline.startFolder);
  const checks = given.checks ?? config.checks;
  const own = posix.join(project?.folder ?? '', 'hubo.json');
  // A package's commands do not belong in a file that also holds for the packages beside it.
  const isShared = depthOf(configPath ?? '') < depthOf(own) && (given.checks || !config.checks);
  return {
    baseline,
    setup: given.setup ?? config.setup ?? project?.commands.setup ?? [],
    checks: checks ?? project?.commands.checks ?? [],
    env: given.env && Object.keys(given.env).length === 0 ? {} : { ...config.env, ...given.env },
    services: given.services ?? config.services ?? [],
    isDiscovered: !checks,
    configPath: configPath && !isShared ? configPath : own,
  };
}

function depthOf(path: string): number {
  return path.split('/').length;
}

async function runPlan(
  plan: Plan,
  workspace: Workspace,
  sandbox: Sandbox,
  { checkTimeoutSeconds, signal }: TrialRequest,
  report: (kind: TrialRun['kind'], run: CheckRun) => void,
): Promise<CheckRun[]> {
  const runs: CheckRun[] = [];
  const { baseline, setup, checks } = plan;
  const ledger = { terms: { setup, installs: [], checkTimeoutSeconds } };
  workspace.dropEmittedCaches();
  try {
    await withReferee({ workspace, services: { sandbox }, ledger, signal, requireBudget() {} }, async (referee) => {
      for (const index of checks.keys()) {
        const run = await referee.runLastCheck({ tree: baseline.tree, freshSetup: true }, checks.slice(0, index + 1));
        runs.push(run);
        report('check', run);
        if (!run.passed) break;
      }
      // The next try, or the first session, then need not build from nothing.
      await workspace.keepWarmCaches({ share: !secretsIn(plan.env).length });
    });
    return runs;
  } catch (error) {
    if (!(error instanceof SetupFailed)) throw error;
    const failure = setupFailureOf(error);
    report('setup', failure);
    return [failure];
  }
}

function explained(kind: TrialRun['kind'], run: CheckRun, result: CommandResult | undefined): TrialRun {
  if (!result?.serviceFailure) return { ...run, kind, remedy: likelyRemedy({ ...run, timedOut: result?.timedOut }) };
  const { command, output } = result.serviceFailure;
  return { ...run, kind: 'service', command, ending: 'not ready', remedy: likelyRemedy({ exitCode: null, output }) };
}

/** A trial that was killed leaves its folder behind, and no session owns that. */
async function removeAbandoned(workspaces: Workspaces, home: string): Promise<void> {
  for (const name of readdirSync(join(home, 'workspaces'))) {
    const [, pid] = /^init-(\d+)$/.exec(name) ?? [];
    if (pid && !isAlive(Number(pid))) await workspaces.remove(name);
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
