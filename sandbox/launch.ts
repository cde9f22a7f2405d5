// What differs between operating systems: how a command is confined, measured and killed.
import type { ChildProcess } from 'node:child_process';
import type { Server } from 'node:http';
import type { Limits } from '../protocol/api/config.ts';
import type { SandboxPaths } from './sandbox.ts';

export type Launcher = (launch: Launch) => Promise<Running>;

interface Launch {
  command: string;
  sandboxPaths: SandboxPaths;
  /** Not yet listening. Without one, the command has no network. */
  proxy: Server | undefined;
  /** The command's whole environment, given the port at which it finds the proxy. */
  environment(proxyPort: number | undefined): Record<string, string>;
}

export interface Running {
  /** Its stdout is the command's output. Its stderr is `STARTED`, then the shell's message if a signal ended the command. */
  child: ChildProcess;
  usage(): Promise<{ processes: number; memoryBytes: number }>;
  /** Kills the command and all its children. */
  kill(): void;
}

export const STARTED = 'started\n';

/** The end of each launcher's script. It runs the command, which is `$1`, in a shell of its own. */
export function runCommandScript(limits: Limits): string {
  return [
    // Scripts often end with `kill 0`, which would take this shell too.
    'trap : TERM INT HUP',
    // The write fails if the service died before the command's life was tied to it.
    `echo ${STARTED.trim()} >&2 || exit`,
    `(ulimit -c 0 -f ${limits.sessionDiskMegabytes * 1024} 2>/dev/null; exec -a bash "$BASH" -c "$1" 2>&1 </dev/null)`,
    'exit',
  ].join('\n');
}
