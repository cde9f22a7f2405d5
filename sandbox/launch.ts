// What differs between operating systems: how a command is confined, measured and killed.
import type { ChildProcess } from 'node:child_process';
import type { Server } from 'node:http';
import type { Limits } from '../protocol/api/config.ts';
import type { LocalPorts } from './network/local-ports.ts';
import type { SandboxPaths } from './sandbox.ts';

export interface Launcher {
  start(launch: Launch): Promise<Running>;
  openLoopback(): Promise<Loopback>;
}

/** One that a checkout's services and commands share. */
export interface Loopback {
  /** On Linux, the descriptors of its namespaces. */
  namespaces?: { user: number; net: number };
  /** The first process of each running service. */
  servers: Servers;
  /** Stops every process of the services. Gives the function that lets them go on, or null if they would not stop. */
  pause(): Promise<(() => void | Promise<void>) | null>;
  close(): Promise<void>;
}

export type Servers = Set<Promise<number | undefined>>;

interface Launch {
  command: string;
  sandboxPaths: SandboxPaths;
  /** Not yet listening. Without one, the command has no network. */
  proxy: Server | undefined;
  /** Without one, the command has a loopback to itself. */
  loopback: Loopback | undefined;
  /** Whether it is paused with its loopback. */
  isService: boolean;
  /** The ports of the machine's loopback that are yet to be opened on the command's. */
  localPorts: LocalPorts;
  /** The command's whole environment, given the port at which it finds the proxy. */
  environment(proxyPort: number | undefined): Record<string, string>;
}

export interface Running {
  /** Its stdin takes the session's variables. Its stdout is the command's output. Its stderr is `STARTED`, then the shell's message if a signal ended the command. */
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
    `(ulimit -c 0 -f ${limits.sessionDiskMegabytes * 1024} 2>/dev/null; set -- "$BASH" "$1"`,
    // The session's variables come in here, so that they steer no program but the command, and `ps` never shows them.
    `while IFS= read -r -d '' __hubo_variable; do export "$__hubo_variable" 2>/dev/null; done`,
    'exec -a bash "$1" -c "$2" 2>&1 </dev/null)',
    'exit',
  ].join('\n');
}

/** Lists a service's first process for as long as `child`, which holds it, runs. */
export function addServer(loopback: Loopback | undefined, child: ChildProcess, pid: Promise<number | undefined>): void {
  loopback?.servers.add(pid);
  child.once('exit', () => loopback?.servers.delete(pid));
}

export async function pidsOf(servers: Servers): Promise<number[]> {
  return (await Promise.all(servers)).filter((pid) => pid !== undefined);
}
