// Runs the user's own `git` and `gh`, with their settings and logins.

import { spawnSync } from 'node:child_process';
import { CommandError, EXIT } from '../exit.ts';

export class ProgramRefused extends CommandError {
  constructor(message: string) {
    super(message, EXIT.failed);
  }
}

const WHERE_TO_GET = { git: 'https://git-scm.com', gh: 'https://cli.github.com' };

/** Gives its output without the last newline. Throws `ProgramRefused` with its complaint. */
export function capture(program: 'git' | 'gh', cwd: string, args: string[], input?: string | Uint8Array): string {
  const options = { cwd, input, encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY } as const;
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT')
    throw new CommandError(`This needs ${program}, which is not installed: ${WHERE_TO_GET[program]}`, EXIT.failed);
  if (status === 0) return stdout.replace(/\n$/, '');
  // `gh api` prints the server's reasons on standard output.
  const said = [stderr, args[0] === 'api' ? stdout : ''].join('\n').trim();
  throw new ProgramRefused(`${program} failed: ${said || error?.message || 'it was interrupted'}`);
}

/** For Hubo's own preparations, which run no hook. */
export function git(cwd: string, args: string[], input?: string | Uint8Array): string {
  return capture('git', cwd, ['-c', 'core.hooksPath=/dev/null', ...args], input);
}

/** For a question that git answers with "no" by failing. */
export function askGit(cwd: string, ...args: string[]): string | null {
  try {
    return capture('git', cwd, args);
  } catch (error) {
    if (error instanceof ProgramRefused) return null;
    throw error;
  }
}

export function commitOf(cwd: string, revision: string): string | null {
  return askGit(cwd, 'rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`);
}

export function pathsFrom(cwd: string, [command = '', ...args]: string[]): string[] {
  return git(cwd, [command, '-z', ...args])
    .split('\0')
    .filter(Boolean);
}

/** As if the user had typed it: hooks run, and a password may be asked for. Gives whether it succeeded. */
export function gitAtTerminal(cwd: string, args: string[]): boolean {
  return spawnSync('git', args, { cwd, stdio: ['inherit', process.stderr.fd, 'inherit'] }).status === 0;
}
