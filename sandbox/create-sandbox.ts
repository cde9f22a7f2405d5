// Runs commands: it queues them, sets up a checkout's home before its first command, and gives each its own proxy.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Semaphore } from 'async-mutex';
import type { Config } from '../protocol/api/config.ts';
import type { Redact } from '../service/redaction.ts';
import { bubblewrap } from './bubblewrap.ts';
import { createEnvironment } from './environment.ts';
import { ADOPT_PNPM_STORE, HOME_READY_FILE, PNPM_RECORD, planHomeSetup } from './home.ts';
import { findRegistries } from './registries.ts';
import type { Command, CommandResult, Sandbox, SandboxPrograms } from './sandbox.ts';
import { seatbelt } from './seatbelt.ts';
import { supervise } from './supervise.ts';
import { userOf } from './user.ts';
import { findVisibleFolders } from './visible-folders.ts';

/** A command is one argument of a shell, and Linux allows an argument 128 KiB. */
const MAX_COMMAND_BYTES = 120_000;
const HOME_SETUP_TIMEOUT_MS = 10 * 60_000;

interface SandboxOptions {
  /** Hubo's home, which commands must not see. */
  home: string;
  programs: SandboxPrograms;
  config: Config;
  redact: Redact;
  /** Where the user's toolchains and registries are learnt from. */
  env?: NodeJS.ProcessEnv;
}

/** Every command proves that the sandbox works before it starts, so a repaired sandbox is used at once. */
export function createSandbox({ home, programs, config, redact, env = process.env }: SandboxOptions): Sandbox {
  const user = userOf(env);
  const registries = findRegistries(user);
  const homeSetup = planHomeSetup(user, registries.files);
  const visibleFolders = findVisibleFolders(user, home, [...homeSetup.sources, ...registries.certificates]);
  const launch =
    process.platform === 'darwin'
      ? seatbelt(visibleFolders, config)
      : bubblewrap(programs.bwrap ?? 'bwrap', visibleFolders, config.limits);
  const environmentOf = createEnvironment(user, registries, config.sandbox.allowedHosts);
  const slots = new Semaphore(config.concurrency.commands);
  const homesInSetup = new Map<string, Promise<unknown>>();
  const running = new Map<Promise<unknown>, AbortController>();

  async function execute(command: Command, hosts: string[]): Promise<CommandResult> {
    command.signal.throwIfAborted();
    const proxy = hosts.length > 0 ? (await import('./proxy.ts')).createProxy(hosts) : undefined;
    try {
      const environment = (proxyPort: number | undefined) => environmentOf(command, proxyPort);
      const started = await launch({ ...command, proxy: proxy?.server, environment });
      const { output, ...ending } = await supervise(started, command, config.limits);
      if (ending.exitCode !== 0 && proxy?.refused.size) output.add(Buffer.from(refusalNote(proxy.refused)));
      return { ...ending, ...(await output.render(redact, command.sandboxPaths.temp)) };
    } finally {
      proxy?.close();
    }
  }

  async function setUpHome(command: Command): Promise<void> {
    const folder = command.sandboxPaths.home;
    // The other command's failure is its own to report. It may only have been aborted.
    while (homesInSetup.has(folder)) await homesInSetup.get(folder)?.catch(() => {});
    if (existsSync(join(folder, HOME_READY_FILE))) return;
    const done = execute({ ...command, command: homeSetup.script, timeoutMs: HOME_SETUP_TIMEOUT_MS }, []);
    homesInSetup.set(folder, done);
    await done.finally(() => homesInSetup.delete(folder));
  }

  async function runQueued(command: Command): Promise<CommandResult> {
    const release = await acquire(slots, command.signal);
    try {
      await setUpHome(command);
      const hosts = [...config.sandbox.allowedHosts, ...(command.registries ? registries.hosts : [])];
      if (command.registries && existsSync(join(command.sandboxPaths.root, PNPM_RECORD))) {
        await execute({ ...command, command: ADOPT_PNPM_STORE }, hosts);
      }
      if (!command.strictPipelines || !command.command.includes('|')) return await execute(command, hosts);
      const strict = (await import('./pipelines.ts')).withStrictPipelines(command.command);
      return await execute(
        { ...command, command: whyNotRunnable(strict) ? `set -o pipefail; ${command.command}` : strict },
        hosts,
      );
    } finally {
      release();
    }
  }

  return {
    async run(command) {
      command.signal.throwIfAborted();
      const problem = whyNotRunnable(command.command);
      if (problem) return { exitCode: 126, ending: 'not run', timedOut: false, output: problem };
      const own = new AbortController();
      const abort = () => own.abort(command.signal.reason);
      command.signal.addEventListener('abort', abort);
      const result = runQueued({ ...command, signal: own.signal });
      running.set(result, own);
      return result.finally(() => {
        running.delete(result);
        command.signal.removeEventListener('abort', abort);
      });
    },
    async close() {
      for (const own of running.values()) own.abort(new Error('Hubo is stopping.'));
      await Promise.allSettled(running.keys());
    },
  };
}

/** An aborted command leaves the queue at once, and passes its slot on when that comes. */
function acquire(slots: Semaphore, signal: AbortSignal): Promise<() => void> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason));
    slots.acquire().then(([, release]) => (signal.aborted ? release() : resolve(release)), reject);
  });
}

function whyNotRunnable(command: string): string | undefined {
  if (command.includes('\0')) return "A command cannot hold a NUL byte. Write it as printf '\\0'.";
  if (Buffer.byteLength(command) <= MAX_COMMAND_BYTES) return undefined;
  return `The command is longer than the limit of ${MAX_COMMAND_BYTES} bytes. Put its text in a file.`;
}

function refusalNote(hosts: Set<string>): string {
  return `\n[The sandbox refused to connect to ${[...hosts].join(', ')}. The operator can allow a host in config.json, under sandbox.allowedHosts.]\n`;
}
