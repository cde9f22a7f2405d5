// Turns arguments and flags into the API's request. What the API checks is not checked again here.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Decision, SessionRequest, Target } from '../../../protocol/api/request.ts';
import type { Limit, TermFlags } from '../commands/options.ts';
import { CommandError } from '../exit.ts';
import { attachmentsOf } from './attachments.ts';
import { argumentOrInput, readProse, readText } from './input.ts';
import { pythonEnvironmentOf } from './python-environment.ts';
import { servicesOf, variablesOf } from './surroundings.ts';

interface RequestFlags extends TermFlags {
  file?: string;
  repo?: string;
  ref?: string;
  from?: string;
  criteria?: string[];
  attach?: string[];
  pythonEnv?: string | false;
}

export interface RunFlags extends RequestFlags {
  issue?: number;
  apply?: boolean;
  deliver?: SessionRequest['deliver'];
}

export interface ReviewFlags extends RequestFlags {
  task?: string;
  base?: string;
  head?: string;
  commit?: string;
  staged?: boolean;
  pr?: number;
  patch?: string;
  text?: string;
}

/** As git tells them apart: a URL has a colon before any slash. */
const URL_FORM = /^[^/]*:/;

export async function runRequest(argument: string | undefined, flags: RunFlags): Promise<SessionRequest> {
  const task = await taskOf(argument, flags);
  if (task === undefined && flags.from === undefined && !flags.issue) {
    throw new CommandError(
      'Give the task as an argument, as --file FILE, as --issue N, or as - to read standard input.',
    );
  }
  return { mode: 'implement', ...common(flags, true), task, deliver: flags.apply ? 'apply' : flags.deliver };
}

export async function reviewRequest(paths: string[], flags: ReviewFlags): Promise<SessionRequest> {
  const { base, head, patch, text } = flags;
  if (
    [paths[0], base, flags.commit, flags.staged, flags.pr, patch, text].filter((target) => target !== undefined)
      .length > 1
  ) {
    throw new CommandError('Give only one target: paths, --base, --commit, --staged, --pr, --patch or --text.');
  }
  if (head !== undefined && base === undefined) throw new CommandError('--head needs --base.');
  if ([flags.task, flags.file, patch, text].filter((source) => source === '-').length > 1) {
    throw new CommandError('Only one of the task and the target can come from standard input.');
  }
  const request = common(flags, patch === undefined && text === undefined);
  const target = await targetOf(paths, flags, request.repo);
  return { mode: 'review', ...request, task: await taskOf(flags.task, flags), target };
}

/** The fields that a decision may amend. Those without a flag stay undefined, and so unsent. */
export function termsOf(flags: TermFlags): NonNullable<Decision['amend']> {
  const list = (values?: string[] | false): string[] | undefined => (values === false ? [] : values);
  return {
    setup: list(flags.setup),
    checks: list(flags.check),
    env: variablesOf(flags),
    services: servicesOf(flags),
    protect: list(flags.protect),
    checkTimeoutSeconds: flags.checkTimeout,
    engines: unlessEmpty({ author: flags.author ?? flags.engine, challenger: flags.challenger ?? flags.engine }),
  };
}

export function budgetOf({ usd, minutes, rounds }: TermFlags): SessionRequest['budget'] {
  const limit = (value?: Limit): number | null | undefined => (value === 'none' ? null : value);
  return unlessEmpty({ usd: limit(usd), minutes: limit(minutes), rounds: limit(rounds) });
}

export function unlessEmpty<T extends object>(fields: T): T | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}

function common(flags: RequestFlags, needsRepo: boolean): SessionRequest {
  const { ref, from, criteria } = flags;
  // An unset shell variable must not turn into the current folder.
  if (flags.repo === '') throw new CommandError('--repo is empty. Give a folder or a git URL.');
  // A follow-up keeps the repository of the session that it follows.
  const place = flags.repo ?? (needsRepo && from === undefined ? '.' : undefined);
  const repo = place === undefined || (URL_FORM.test(place) && !existsSync(place)) ? place : resolve(place);
  return {
    repo,
    ref,
    from,
    criteria,
    attachments: attachmentsOf(flags.attach),
    pythonEnvironment: pythonEnvironmentOf(flags.pythonEnv),
    ...termsOf(flags),
    budget: budgetOf(flags),
  };
}

async function taskOf(argument: string | undefined, { file }: RequestFlags): Promise<string | undefined> {
  if (file === undefined) return argument === undefined ? undefined : argumentOrInput(argument);
  if (argument !== undefined) throw new CommandError('Give the task as text or as --file, not both.');
  return readProse(file);
}

async function targetOf(paths: string[], flags: ReviewFlags, repo?: string): Promise<Target | undefined> {
  const { base, head, patch, text } = flags;
  if (base !== undefined) return { base, head };
  if (flags.commit !== undefined) return { commit: flags.commit };
  if (flags.staged) return { staged: true };
  if (patch !== undefined) return { patch: await readText(patch) };
  if (text !== undefined) return { text: await readProse(text) };
  return paths.length ? { paths: fromRoot(paths, repo ?? process.cwd()) } : undefined;
}

/** People name paths from the folder that they are in, as with `git -C`; the API, from the repository's root. */
function fromRoot(paths: string[], repo: string): string[] {
  const git = spawnSync('git', ['-C', repo, 'rev-parse', '--show-toplevel'], { encoding: 'utf8' });
  // A URL, or a folder on the service's machine. If it is no repository at all, the session will say so.
  if (git.status !== 0) return paths;
  const root = git.stdout.replace(/\n$/, '');
  const isInside = (path: string): boolean => !/^\.\.(\/|$)/.test(relative(root, path));
  return paths.map((path) => {
    const named = resolve(realpathSync(repo), path);
    const real = isInside(named) || !existsSync(named) ? named : realpathSync(named);
    if (!isInside(real)) throw new CommandError(`${path} is outside the repository ${root}.`);
    return relative(root, real) || '.';
  });
}
