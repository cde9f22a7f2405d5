// The built service as real processes, in a home of its own and on free ports. Benchmarks and the chaos run use it too.
import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '../../clients/client.ts';
import { freePort } from '../../demo/free-port.ts';
import { withLifeline } from '../../service/lifeline.ts';

export { freePort };

export const HUBO_BIN = fileURLToPath(new URL('../../dist/clients/cli/main.js', import.meta.url));

export const IS_TEST = Boolean(process.env.VITEST);

export interface ServiceOptions {
  /** The default engine. */
  model?: { url: string; key: string };
  /** Written as `config.json`. */
  config?: object;
  env?: Record<string, string>;
  /** A command that the service's own is appended to. */
  wrapper?: string[];
}

export async function startService(options: ServiceOptions = {}): Promise<Service> {
  const service = await Service.create(options);
  await service.start();
  return service;
}

export class Service {
  readonly client: Client;
  readonly home: string;
  readonly token: string;
  readonly url: string;
  readonly temporalUrl: string;
  readonly logFile: string;
  /** By their command: `serve`, or `api` and `worker`. */
  readonly processes = new Map<string, ChildProcess>();

  private constructor(
    private readonly folder: string,
    private readonly wrapper: string[],
    readonly env: Record<string, string | undefined>,
  ) {
    this.home = `${env.HUBO_HOME}`;
    this.token = `${env.HUBO_TOKEN}`;
    this.url = `http://127.0.0.1:${env.HUBO_PORT}`;
    this.temporalUrl = `http://127.0.0.1:${env.HUBO_TEMPORAL_UI_PORT}`;
    this.logFile = join(folder, 'service.log');
    this.client = new Client(this.url, this.token);
  }

  static async create({ model, config, env, wrapper = [] }: ServiceOptions): Promise<Service> {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hubo-service-')));
    const home = mkdtempSync(join(folder, 'home-'));
    if (config) writeFileSync(join(home, 'config.json'), JSON.stringify(config));
    // A developer's own keys and service must never be used by a test.
    const isOwn = /^(ANTHROPIC|CLAUDE|OPENAI|TEMPORAL|HUBO_(?!TOOLS))/;
    return new Service(folder, wrapper, {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOwn.test(name))),
      HUBO_HOME: home,
      HUBO_TOKEN: randomBytes(16).toString('hex'),
      HUBO_PORT: `${await freePort()}`,
      HUBO_TEMPORAL_PORT: `${await freePort()}`,
      HUBO_TEMPORAL_UI_PORT: `${await freePort()}`,
      ANTHROPIC_BASE_URL: model?.url,
      ANTHROPIC_API_KEY: model?.key,
      ...env,
    });
  }

  /** Resolves when it is healthy. The first start on a machine fetches Temporal. */
  async start(commands = ['serve']): Promise<void> {
    const started = commands.map((command) => this.launch(command));
    const isHealthy = (): Promise<boolean> => {
      if (started.some(hasExited)) throw new Error(`The service exited. Its log ends:\n${this.log().slice(-3000)}`);
      return fetch(`${this.url}/healthz`).then(
        ({ ok }) => ok,
        () => false,
      );
    };
    await until('the service to be healthy', isHealthy, 170_000);
  }

  launch(command: string): ChildProcess {
    const child = launchTied([...this.wrapper, process.execPath, HUBO_BIN, command], this.logFile, { env: this.env });
    this.processes.set(command, child);
    return child;
  }

  /** Ends the named processes, or all, and waits for that. SIGKILL is a crash. */
  async kill(signal: NodeJS.Signals = 'SIGKILL', commands = [...this.processes.keys()]): Promise<void> {
    const alive = commands.flatMap((command) => this.processes.get(command) ?? []).filter((child) => !hasExited(child));
    await Promise.all(alive.map((child) => child.kill(signal) && once(child, 'exit')));
  }

  /** Also removes its home. In a test, every session that agreed must then hold in a fresh clone. */
  async stop(triesClones = IS_TEST): Promise<void> {
    await this.kill();
    try {
      if (triesClones) await this.holdAgreementsToClones();
    } finally {
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
    }
  }

  async holdAgreementsToClones(): Promise<void> {
    const { holdAgreementsToClones } = await import('./fresh-clone.ts');
    await holdAgreementsToClones({ home: this.home, databaseUrl: this.env.HUBO_DATABASE_URL });
  }

  log(): string {
    return readFileSync(this.logFile, 'utf8');
  }

  /** For what the typed client hides: statuses, headers and malformed requests. */
  http(method: string, path: string, body?: unknown, headers?: Record<string, string>): Promise<Response> {
    return fetch(this.url + path, {
      method,
      headers: { authorization: `Bearer ${this.token}`, 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
  }
}

/** It is killed when the pipe from this process closes, so a test run that is itself killed leaves nothing behind. */
export function launchTied(command: string[], logFile: string, options: SpawnOptions): ChildProcess {
  const log = openSync(logFile, 'a');
  const child = spawn('/bin/sh', withLifeline(command), {
    ...options,
    detached: true,
    stdio: ['ignore', log, log, 'pipe'],
  });
  closeSync(log);
  child.once('exit', () => child.stdio[3]?.destroy());
  return child;
}

export async function until<T>(
  what: string,
  probe: () => T | Promise<T>,
  timeoutMs = 60_000,
): Promise<NonNullable<Exclude<T, false>>> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(20)) {
    const value = await probe();
    if (value) return value as NonNullable<Exclude<T, false>>;
  }
  throw new Error(`Waited ${timeoutMs} ms for ${what}.`);
}

export function temporalPidOf(workerPid: number): number | undefined {
  return processes().find(({ parent, command }) => parent === workerPid && command.includes('server start-dev'))?.pid;
}

export function processes(): { pid: number; parent: number; command: string }[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');
  return lines.map((line) => {
    const [pid, parent, ...words] = line.trim().split(/\s+/);
    return { pid: Number(pid), parent: Number(parent), command: words.join(' ') };
  });
}

export function hasExited({ exitCode, signalCode }: ChildProcess): boolean {
  return exitCode !== null || signalCode !== null;
}
