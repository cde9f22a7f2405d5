// Options and help that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Severity } from '../../../protocol/ledger/reports.ts';
import { SEVERITIES } from '../exit.ts';

/** What a session starts with, and a decision may change. A list is false if `--no-…` emptied it. */
export interface TermFlags {
  check?: string[] | false;
  setup?: string[] | false;
  env?: string[] | false;
  service?: string[] | false;
  ready?: string[];
  protect?: string[] | false;
  checkTimeout?: number;
  engine?: string;
  author?: string;
  challenger?: string;
  usd?: Limit;
  minutes?: Limit;
  rounds?: Limit;
}
export type Limit = number | 'none';

export interface OutputFlags {
  json?: boolean;
  sarif?: boolean;
  post?: boolean;
  remember?: boolean;
  failOn?: Severity;
  /** False if no question may be asked, even at a terminal. */
  input?: boolean;
}

export function addCheckOptions(command: Command, purpose = 'must pass for agreement'): void {
  command
    .optionsGroup('Checks (each list replaces that of hubo.json):')
    .option('-c, --check <command>', `${purpose}; repeatable`, collect)
    .option('--check-timeout <seconds>', 'a check that runs longer has failed', positive)
    .option('--no-check', "run no checks, not even the project's usual tests");
}

export function addProtectOptions(command: Command): void {
  command
    .option('--protect <glob>', 'paths that the change may not touch; repeatable', collect)
    .option('--no-protect', 'empty the list of protected paths');
}

export function addSetupOptions(command: Command): void {
  command
    .optionsGroup('Set-up:')
    .option('--setup <command>', 'prepares a checkout; repeatable', collect)
    .option('--no-setup', 'run no set-up, whatever hubo.json says')
    .option(
      '--env <name[=value]>',
      "a variable for every command, by default with your shell's value; repeatable",
      collect,
    )
    .option('--no-env', 'set no variables, whatever hubo.json says')
    .option('--service <command>', 'a server that commands need; repeatable', collect)
    .option('--ready <command>', 'passes once that server is ready; one for each --service', collect)
    .option('--no-service', 'start no services, whatever hubo.json says');
}

export function addTermOptions(command: Command): void {
  addSetupOptions(command);
  command
    .optionsGroup('Budget (a number or "none"; reaching it pauses the session):')
    .option('--usd <n>', 'cost in all; 25 at the start', limit)
    .option('--minutes <n>', 'time at work in all; 240 at the start', limit)
    .option('--rounds <n>', 'rounds in all; none at the start', (text) => (text === '0' ? 0 : limit(text)))
    .optionsGroup('Engines (claude, codex, copilot, gemini, opencode, external, or from config.json):')
    .option('--engine <name>', 'for both roles')
    .option('--author <name>', "for the worker, or a review's reviewer")
    .option('--challenger <name>', "for the reviewer, or a review's critic");
}

export function addOutputOptions(command: Command): void {
  command
    .optionsGroup('Output:')
    .option('--json', 'print the session as JSON in place of the outcome')
    .option('--no-input', 'at a terminal too, exit 3 in place of asking');
}

export function addRememberOption(command: Command): void {
  const description = 'add what you answer or rule at the prompt to `decisions` in hubo.json';
  command.addOption(new Option('--remember', description).conflicts('detach'));
}

export function addReviewOutputOptions(command: Command): void {
  const failOn = new Option('--fail-on <severity>', 'a review exits 1 from this severity up');
  command
    .addOption(new Option('--sarif', "print an agreed review's findings as SARIF").conflicts('json'))
    .option('--post', 'put the findings of a review with --pr on the pull request')
    .addOption(failOn.choices(SEVERITIES).default('low'));
}

export function addExamples(command: Command, ...lines: string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`);
}

export function collect(value: string, earlier?: string[] | false): string[] {
  return [...(earlier || []), value];
}

export function positive(text: string): number {
  const value = Number(text);
  if (!(value > 0 && Number.isFinite(value))) throw new InvalidArgumentError('Give a number above 0.');
  return value;
}

export function issueNumber(text: string): number {
  if (!/^#?[1-9]\d{0,9}$/.test(text)) throw new InvalidArgumentError('Give its number, such as 12.');
  return Number(text.replace('#', ''));
}

function limit(text: string): Limit {
  return text === 'none' ? text : positive(text);
}
