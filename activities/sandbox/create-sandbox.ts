import { Semaphore } from 'async-mutex';
import type { Config } from '../../protocol/config.ts';
import { Blocked } from '../failures.ts';
import type { Redact } from '../redaction.ts';
import { bubblewrap } from './bubblewrap.ts';
import { commandEnvironment, inheritedEnvironment } from './environment.ts';
import type { Command, CommandResult, Sandbox, SandboxPrograms } from './sandbox.ts';
import { createSight } from './sight.ts';
import { NotStarted, supervise } from './supervise.ts';
import { userOf } from './user.ts';

interface SandboxOptions {
  /** Hubo's home, which commands must not see. */
  home: string;
  programs: SandboxPrograms;
  config: Config;
  redact: Redact;
  /** Where the user's toolchains and registries are learnt from. */
  env?: NodeJS.ProcessEnv;
}

export function createSandbox({ home, programs, config, redact, env = process.env }: SandboxOptions): Sandbox {
  const user = userOf(env);
  const launch = bubblewrap(programs.bwrap ?? 'bwrap', createSight(user, home, []), config.limits);
  const inherited = inheritedEnvironment(user);
  const slots = new Semaphore(config.concurrency.commands);

  async function execute(command: Command): Promise<CommandResult> {
    command.signal.throwIfAborted();
    const { enclosure } = command;
    const hosts = [...config.sandbox.allowedHosts, ...(command.registries ? ['registry.npmjs.org'] : [])];
    const proxy = hosts.length > 0 ? (await import('./proxy.ts')).createProxy(hosts) : undefined;
    try {
      const environment = (port: number | undefined) => commandEnvironment(inherited, enclosure, port);
      const running = await launch({ command: command.command, enclosure, proxy: proxy?.server, environment });
      const { output, ...ending } = await supervise(running, command, config.limits);
      return { ...ending, output: await output.render(redact, enclosure.temp) };
    } catch (error) {
      if (error instanceof NotStarted) throw new Blocked(`The sandbox does not work: ${error.message}`);
      throw error;
    } finally {
      proxy?.close();
    }
  }
  return { run: (command) => slots.runExclusive(() => execute(command)), close: async () => {} };
}
