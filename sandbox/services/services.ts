// The services of one checkout. They start in order, on a loopback that they share with that checkout's commands.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Service, ServiceFailure } from '../../protocol/api/surroundings.ts';
import type { Loopback } from '../launch.ts';
import { LocalPorts } from '../network/local-ports.ts';
import { quote } from '../quote.ts';
import type { Command, CommandResult } from '../sandbox.ts';
import { MIRROR_IS_SAME, mirrorCommand, mirrorOf, servicesFolder } from './mirror.ts';

const DEFAULT_READY_SECONDS = 60;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;
const CHORE_TIMEOUT_MS = 10 * 60_000;
const LOG_LINES = 60;
/** A server that puts itself in the background has not ended. Signal 0 only asks whether any other process is left. */
const WAIT_FOR_DAEMONS = 'while kill -0 -1 2>/dev/null; do sleep 1; done';

export type Execute = (
  command: Command,
  more?: { loopback?: Loopback; isService?: boolean; localPorts?: LocalPorts },
) => Promise<CommandResult>;

export class ServiceGroup {
  failure?: ServiceFailure;
  /** The first service that died after it had got ready. */
  died?: { command: string; ending: string };
  private readonly stopping = new AbortController();
  private readonly servers: Promise<unknown>[] = [];
  private readonly localPorts: LocalPorts;
  /** Set while they are paused. */
  private wake: Awaited<ReturnType<Loopback['pause']>> = null;

  constructor(
    private readonly execute: Execute,
    readonly loopback: Loopback,
    private readonly services: Service[],
    localPorts: number[],
  ) {
    // A port that a service's test names is that service's own, even if the operator has opened the machine's too.
    const isFree = (port: number) => !services.some(({ ready }) => new RegExp(`\\b${port}\\b`).test(ready));
    this.localPorts = new LocalPorts(localPorts.filter(isFree));
  }

  get isUp(): boolean {
    return !this.failure && !this.died;
  }

  /** `first` is the command that needs them. Afterwards they are all ready, or there is a `failure`. */
  async start(first: Command): Promise<void> {
    await this.updateMirror(first, true);
    for (const [index, service] of this.services.entries()) {
      this.failure = await this.startOne(service, join(servicesFolder(first.sandboxPaths), `${index + 1}.log`), first);
      if (this.failure) return this.stop();
    }
  }

  /** Gives the services the checkout's files as they are now. Tells whether any had changed. */
  async updateMirror({ sandboxPaths, signal }: Command, anew = false): Promise<boolean> {
    const command = mirrorCommand(sandboxPaths, anew);
    const { exitCode, ending, output } = await this.execute(
      { command, sandboxPaths, registries: false, timeoutMs: CHORE_TIMEOUT_MS, signal },
      // The first command on the loopback opens the machine's ports there, for all that follow.
      this.stopping.signal.aborted ? {} : { loopback: this.loopback, localPorts: anew ? this.localPorts : undefined },
    );
    if (exitCode !== 0 && anew) throw new Error(`The services' files could not be copied (${ending}): ${output}`);
    return output !== MIRROR_IS_SAME;
  }

  /** Those that will not pause are ended. */
  async pause(): Promise<void> {
    if (this.wake || !this.loopback.servers.size) return;
    this.wake = await this.loopback.pause();
    if (this.wake) return;
    this.died ??= { command: this.services.map(({ command }) => command).join('; '), ending: 'it could not be paused' };
    await this.stop();
  }

  async resume(): Promise<void> {
    const { wake } = this;
    this.wake = null;
    await wake?.();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.servers);
    await this.resume();
    this.localPorts.close();
    await this.loopback.close();
  }

  private async startOne(service: Service, log: string, first: Command): Promise<ServiceFailure | undefined> {
    const { command, ready, timeoutSeconds: seconds = DEFAULT_READY_SECONDS } = service;
    const { sandboxPaths, env, signal } = first;
    const run = (text: string, timeoutMs: number, isService = false) =>
      this.execute(
        {
          command: `cd ${quote(mirrorOf(sandboxPaths))} || exit; ${text}`,
          sandboxPaths,
          env,
          registries: false,
          timeoutMs,
          signal: isService ? this.stopping.signal : signal,
        },
        { loopback: this.loopback, isService },
      );

    let ended: Pick<CommandResult, 'exitCode' | 'ending'> | undefined;
    const serve = `"$BASH" -c ${quote(command)} >> ${quote(log)} 2>&1 || exit; ${WAIT_FOR_DAEMONS}`;
    const server = run(serve, Number.POSITIVE_INFINITY, true)
      .catch((error: Error) => ({ exitCode: null, ending: error.message }))
      .then((result) => {
        ended = result;
        // One that ends well had only a job to do, such as loading a schema.
        if (result.exitCode !== 0 && !this.stopping.signal.aborted) this.died ??= { command, ending: result.ending };
      });
    this.servers.push(server);

    const deadline = performance.now() + seconds * 1000;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      await Promise.race([server, sleep(pauseMs)]);
      const hadEnded = ended !== undefined;
      const test = await run(ready, Math.max(1000, deadline - performance.now()));
      // A test that passes at once may say nothing of this server, which may be about to fail. It can have reached
      // the machine's own, through `localPorts`.
      if (test.exitCode === 0 && pauseMs === FIRST_PAUSE_MS) await Promise.race([server, sleep(LONGEST_PAUSE_MS)]);
      if (test.exitCode === 0 && (!ended || ended.exitCode === 0)) return undefined;
      if (!hadEnded && performance.now() < deadline) continue;
      const { output } = await run(`tail -n ${LOG_LINES} ${quote(log)}`, CHORE_TIMEOUT_MS);
      return { command, ready, ending: ended?.ending ?? null, seconds, output, readyOutput: test.output };
    }
  }
}
