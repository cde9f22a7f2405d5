// `hubo init`. It starts no service: the trial runs in this process.
import { writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { describeIssues } from '../../protocol/api/problems.ts';
import { type RepoConfig, repoConfigSchema } from '../../protocol/api/request.ts';
import { DEFAULT_CHECK_SECONDS } from '../../protocol/api/spec.ts';
import type { Variables } from '../../protocol/api/surroundings.ts';
import { maskedVariables, secretsIn } from '../../protocol/secrets.ts';
import { failureExcerpt } from '../../protocol/text/failure-excerpt.ts';
import { asPlainText, quote } from '../../protocol/text/formats/transcript.ts';
import { testCountsText } from '../../protocol/text/hubo-findings.ts';
import { repositoryLimitationText } from '../../protocol/text/repository/limitations.ts';
import { remedyText } from '../../protocol/text/repository/remedies.ts';
import { createRedactor } from '../../service/redaction.ts';
import type { Environment } from '../../service/settings/environment.ts';
import { type Plan, type TrialRun, tryProject } from '../../worker/trial.ts';
import type { TermFlags } from './commands/options.ts';
import { type ConfigEdit, editedConfig } from './config-file.ts';
import { CommandError, EXIT } from './exit.ts';
import { offerToAllowSandbox } from './service/allow-sandbox.ts';
import { pythonEnvironmentOf } from './session/python-environment.ts';
import { termsOf } from './session/request.ts';
import { catchInterruption } from './terminal/interruption.ts';
import { print } from './terminal/layout.ts';
import { canAsk, discardTypeAhead, prompter } from './terminal/prompt.ts';
import { StatusLine } from './terminal/status-line.ts';
import { oneLine, paint } from './terminal/style.ts';

interface InitFlags extends TermFlags {
  repo?: string;
  yes?: boolean;
}

const RETRY_TEXTS = {
  outdated_lock: 'The lock file is out of date, so set-up will not keep to it.',
  not_built: 'The tests may need a build first.',
  not_installed: 'The tests may need a file that an install makes and git ignores.',
};

export async function init(environment: Environment, flags: InitFlags): Promise<void> {
  if (flags.repo === '') throw new CommandError('--repo is empty. Give a folder.');
  const { setup, checks, env, services } = termsOf(flags);
  const given = repoConfigSchema.safeParse({ setup, checks, env, services });
  if (!given.success) throw new CommandError(describeIssues(given.error.issues));

  const interruption = catchInterruption();
  const { signal } = interruption;
  const status = new StatusLine({ handlesSignals: true });
  const runs: TrialRun[] = [];
  try {
    await offerToAllowSandbox(environment, signal);
    status.show('Reading the repository');
    const plan = await tryProject(environment, {
      repo: resolve(flags.repo ?? '.'),
      pythonEnvironment: pythonEnvironmentOf(undefined),
      given: given.data,
      checkTimeoutSeconds: flags.checkTimeout ?? DEFAULT_CHECK_SECONDS,
      signal,
      onPlan(plan, reason) {
        status.hide();
        runs.length = 0;
        if (reason) say(RETRY_TEXTS[reason]);
        showPlan(plan);
        status.show('Copying the project');
      },
      onStart: (command) => status.show(`Running ${oneLine(command)}`),
      onRun(run) {
        status.hide();
        runs.push(run);
        showRun(run);
      },
    });
    status.hide();
    requireProof(plan, runs);
    await write(plan, flags, signal);
  } catch (error) {
    throw signal.aborted ? new CommandError('Interrupted. Nothing was written.', EXIT.detached) : error;
  } finally {
    status.hide();
    interruption.release();
  }
}

function say(text: string): void {
  print(process.stderr, asPlainText(text));
}

/** Throws if there is nothing to try. */
function showPlan({ baseline, setup, services, checks, isDiscovered }: Plan): void {
  if (!baseline.origin.workTree) throw new CommandError('This repository has no working tree to write hubo.json in.');
  if (checks.length === 0) {
    const cause = isDiscovered
      ? "No test command was found in this folder's manifests, or above it."
      : '`checks` is empty.';
    throw new CommandError(`${cause} Name one: hubo init --check "COMMAND"`, EXIT.failed);
  }
  for (const limitation of baseline.limitations) say(`Note: ${oneLine(repositoryLimitationText(limitation))}`);
  say('Trying this in the sandbox, on a copy of your files:');
  for (const command of setup) say(`  set-up   ${oneLine(command)}`);
  for (const { command } of services) say(`  service  ${oneLine(command)}`);
  for (const command of checks) say(`  check    ${oneLine(command)}`);
}

function showRun({ kind, command, passed, ending, tests, output, remedy }: TrialRun): void {
  const mark = paint(process.stderr, passed ? 'green' : 'red', passed ? 'ok  ' : 'FAIL');
  const facts = [!passed && ending, tests && testCountsText(tests)].filter(Boolean).join('; ');
  process.stderr.write(`${mark}  ${oneLine(command)}${facts && ` (${facts})`}\n`);
  if (passed) return;
  const shown = kind === 'service' ? output : failureExcerpt(output);
  if (shown) say(quote(shown, asPlainText));
  if (remedy) say(`Likely remedy: ${remedyText(remedy)}`);
}

function requireProof({ isDiscovered }: Plan, runs: TrialRun[]): void {
  const fail = (advice: string): never => {
    throw new CommandError(`Nothing was written. ${advice}`, EXIT.failed);
  };
  const failed = runs.find(({ passed }) => !passed);
  if (failed?.kind === 'service') fail('Mend the service, or its `ready` command, and run `hubo init` again.');
  if (failed) fail(`Mend it and run \`hubo init\` again, or give another command with --${failed.kind}.`);
  if (isDiscovered && runs.every(({ tests }) => tests?.passed === 0)) {
    fail('No test ran. Name the command that runs them with --check.');
  }
}

async function write(plan: Plan, { yes }: InitFlags, signal: AbortSignal): Promise<void> {
  const { baseline, configPath } = plan;
  const file = join(baseline.origin.workTree ?? '', configPath);
  const name = oneLine(relative('.', file));
  const { wanted, secretNames } = await wantedConfig(plan);
  const editsOf = (config: RepoConfig): ConfigEdit[] =>
    Object.entries(wanted)
      .filter(([field, value]) => !isDeepStrictEqual(config[field as keyof RepoConfig], value))
      .map(([field, value]): ConfigEdit => [[field], value])
      .reverse();
  const isNew = configPath !== baseline.configPath;

  if (!isNew && editsOf(baseline.config).length === 0) {
    print(process.stdout, `${name} works as it is.`);
  } else {
    if (!yes && canAsk()) {
      say(`\n${JSON.stringify({ ...wanted, env: wanted.env && maskedVariables(wanted.env) }, null, 2)}`);
      await discardTypeAhead();
      if (await prompter(signal).choose([`Write this to ${name}`, 'Write nothing'])) return say('Nothing was written.');
    }
    // A new file is never written through a link, which could lead out of the repository.
    writeFileSync(file, editedConfig(file, editsOf), { flag: isNew ? 'wx' : 'w' });
    print(process.stdout, `Wrote ${name}. Next: hubo run "your task"`);
  }
  if (secretNames.length) {
    const options = secretNames.map((one) => `--env ${one}`).join(' ');
    const others = wanted.env ? " That replaces the file's `env`, so give its variables too." : '';
    say(`Secrets are not written. Give them to each session with ${options}.${others}`);
  }
}

/** A package's own file replaces the one above it, so it starts as a copy of that. */
async function wantedConfig(plan: Plan): Promise<{ wanted: RepoConfig; secretNames: string[] }> {
  const { config } = plan.baseline;
  const redact = createRedactor([]);
  const env: Variables = {};
  const secretNames: string[] = [];
  for (const [name, value] of Object.entries(plan.env)) {
    const isSecret = secretsIn({ [name]: value }).length > 0 || (await redact(value)) !== value;
    const kept = isSecret ? config.env?.[name] : value;
    if (kept !== undefined) env[name] = kept;
    if (kept !== value) secretNames.push(name);
  }
  const fields = Object.entries({ setup: plan.setup, checks: plan.checks, env, services: plan.services });
  const needed = fields.filter(([field, value]) => Object.keys(value).length > 0 || field in config);
  return { wanted: { ...config, ...Object.fromEntries(needed) }, secretNames };
}
