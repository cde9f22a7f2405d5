// What the rest of Hubo needs from the operating-system sandbox.
import type { Service, ServiceFailure, Variables } from '../protocol/api/surroundings.ts';
import type { Secret } from '../protocol/secrets.ts';

export interface Sandbox {
  /**
   * Runs a shell command. A failure or timeout of the command is an ordinary result. It throws `Blocked` if there is
   * no working sandbox, and the signal's reason once the aborted command and all its children are dead.
   */
  run(command: Command): Promise<CommandResult>;
  /** Ends a checkout's services, once no command is using them. Its next command gets fresh ones. */
  stopServices(sandboxPaths: SandboxPaths): Promise<void>;
  /**
   * Runs `work` with a checkout's services paused, except while a command runs there. All that reads or writes a
   * checkout from outside the sandbox must be inside it, or a service could put a link in the place of a checked path.
   */
  withServicesPaused<T>(sandboxPaths: SandboxPaths, work: () => Promise<T>): Promise<T>;
  /** What commands have at hand: the names of well-known programs, and the hosts and ports in reach. */
  describe(): { toolchains: string[]; hosts: string[]; localPorts: number[] };
  close(): Promise<void>;
}

export interface Command {
  command: string;
  sandboxPaths: SandboxPaths;
  /** Whether it may connect to package registries, besides the hosts that the operator allows. */
  registries: boolean;
  /** For checks and proofs: a pipeline fails if any of its commands does, but for one whose reader closed early. */
  strictPipelines?: boolean;
  timeoutMs: number;
  signal: AbortSignal;

  // For a session's checkout, the worker fills in the rest.
  env?: Variables;
  /** To be hidden in the output, besides those in `env`. */
  secrets?: Secret[];
  /** They are started unless this checkout has them running, and they stay until they are stopped. */
  services?: Service[];
  /** If a service does not get ready, the command runs all the same, and its output says so. */
  mayLackServices?: boolean;
}

/** Go and Cargo put absolute paths into their caches, which then fit only a checkout at the same path. */
export const FIXED_PATHS = { root: '/hubo/work', home: '/hubo/home' };

/** In a checkout's home. If it is there, its programs come before the user's. */
export const GUARDS_FOLDER = '.guards';

/** The folders of one checkout. All are real paths, and exist. */
export interface SandboxPaths {
  /** Writable, and the working directory. */
  root: string;
  /** Writable: `TMPDIR`, and where long output is saved. */
  temp: string;
  /** Writable: `HOME`, with the toolchains' caches. It may be emptied between commands. */
  home: string;
  /** Read-only, although inside Hubo's home: the git objects. */
  readable: string[];
  /** Hidden from commands, as Hubo's home and the user's home are: the user's repository. */
  hidden: string[];
  /** Linux only: the root and the home are also at `FIXED_PATHS`, and commands use those. */
  hasFixedPaths?: boolean;
  /** Commands get this session's variables and services. */
  owner?: { sessionId: string; checkout: string };
}

export interface CommandResult {
  /** Null if it was killed. */
  exitCode: number | null;
  /** How it ended, for people and models: "exit 3", "killed by SIGSEGV", "timed out after 120 s", or a limit's name. */
  ending: string;
  timedOut: boolean;
  /** Both streams: clean, well-formed and redacted. When long, its head and tail, and where the rest is saved. */
  output: string;
  /**
   * Like `output`, but with up to the first and last megabyte. It is for reading counts of tests, and is never stored
   * or shown. It is missing if nothing ran.
   */
  wholeOutput?: { text: string; hasGap: boolean };
  serviceFailure?: ServiceFailure;
}

export function notRun(reason: string): CommandResult {
  return { exitCode: 126, ending: 'not run', timedOut: false, output: reason };
}

/** Paths of the programs that the sandbox needs. One that is missing here is looked for on `PATH` at each try. */
export interface SandboxPrograms {
  bwrap?: string;
}
