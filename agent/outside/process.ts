// An agent's own program as a child process. It dies with the service, and so does all that it starts.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { withLifeline } from '../../service/lifeline.ts';

const KEPT_CHARACTERS = 2000;

/** What a program is started with. */
export interface Stage {
  /** An empty folder, in which it runs. */
  cwd: string;
  /** A folder for the files that hold its settings. */
  settings: string;
  env: NodeJS.ProcessEnv;
  /** The MCP server that has the role's one tool. */
  server: { name: string; command: string; args: string[]; env: Record<string, string> };
  /** Kills the program. */
  signal: AbortSignal;
}

/** Says something to an agent, always in the same conversation, and resolves with its last words once it has stopped. */
export type Talk = (prompt: string) => Promise<string>;

/** The program failed. The message is what it said about that. */
export class AgentFailed extends Error {
  constructor(
    said: string,
    readonly needsLogin = false,
  ) {
    super(said);
  }
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Resolves when it has ended and its output has been read. */
  ended: Promise<{ succeeded: boolean; errors: string }>;
}

export function launch(command: string[], { cwd, env, signal }: Stage): Running {
  signal.throwIfAborted();
  const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] as ['pipe', 'pipe', 'pipe', 'pipe'];
  const child = spawn('/bin/sh', withLifeline(command), { cwd, env, detached: true, stdio }) as Running['child'];
  const cutLifeline = (): void => void child.stdio[3]?.destroy();
  signal.addEventListener('abort', cutLifeline);
  child.once('exit', cutLifeline);
  // A program that fails at once has not read its prompt, and its exit says more than the broken pipe would.
  child.stdin.on('error', () => {});

  let errors = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    errors = tailOf(errors + text);
  });
  const ended: Running['ended'] = new Promise((resolve) => {
    child.once('error', ({ message }) => resolve({ succeeded: false, errors: message }));
    child.once('close', (code, killer) => {
      signal.removeEventListener('abort', cutLifeline);
      resolve({ succeeded: code === 0, errors: errors.trim() || `It ended with ${killer ?? `exit code ${code}`}.` });
    });
  });
  return { child, ended };
}

export function tailOf(text: string): string {
  return text.slice(-KEPT_CHARACTERS).toWellFormed();
}
