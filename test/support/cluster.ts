// The built service as a cluster of real processes: PostgreSQL, Temporal, APIs and workers, each with a disk of its own.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '../../clients/client.ts';
import { type Postgres, startPostgres, startTemporal, type Temporal } from './servers.ts';
import { hasExited, IS_TEST, Service, type ServiceOptions, until } from './service.ts';

export interface ClusterOptions extends ServiceOptions {
  apis?: number;
  workers?: number;
  namespace?: string;
}

/** Resolves when every process is up. */
export async function startCluster({ apis = 1, workers = 2, ...options }: ClusterOptions = {}): Promise<Cluster> {
  const [postgres, temporal] = await Promise.all([startPostgres(), startTemporal(options.namespace)]);
  const cluster = new Cluster(postgres, temporal, await postgres.createDatabase(), options);
  try {
    const parts: Part[] = [...Array(apis).fill('api'), ...Array(workers).fill('worker')];
    await Promise.all(parts.map((part) => cluster.add(part)));
    return cluster;
  } catch (error) {
    await cluster.stop(false);
    throw error;
  }
}

type Part = 'api' | 'worker';

export class Cluster {
  readonly apis: Member[] = [];
  readonly workers: Member[] = [];
  readonly token = randomBytes(16).toString('hex');

  /** Each server has `kill`, `start` and `restart`. */
  constructor(
    readonly postgres: Postgres,
    readonly temporal: Temporal,
    readonly databaseUrl: string,
    private readonly options: ServiceOptions,
  ) {}

  /** That of the first API that is up. */
  get client(): Client {
    const api = this.apis.find((member) => member.isUp);
    if (!api) throw new Error('No API is up.');
    return api.service.client;
  }

  async add(part: Part, ownEnv?: Record<string, string>): Promise<Member> {
    const env = {
      HUBO_TOKEN: this.token,
      HUBO_DATABASE_URL: this.databaseUrl,
      HUBO_TEMPORAL_UI_URL: this.temporal.uiUrl,
      TEMPORAL_ADDRESS: this.temporal.address,
      TEMPORAL_NAMESPACE: this.temporal.namespace,
      ...this.options.env,
      ...ownEnv,
    };
    const member = new Member(part, await Service.create({ ...this.options, env }), this.options.config);
    (part === 'api' ? this.apis : this.workers).push(member);
    await member.start();
    return member;
  }

  query(text: string) {
    return this.postgres.query(text, this.databaseUrl);
  }

  /** Undefined if the session has none yet, or that worker has been destroyed. */
  async ownerOf(sessionId: string): Promise<Member | undefined> {
    const [row] = await this.query(`select worker from sessions where id = '${sessionId}'`);
    return this.workers.find(({ workerId }) => workerId && workerId === row?.worker);
  }

  async holdAgreementsToClones(): Promise<void> {
    await this.apis[0]?.service.holdAgreementsToClones();
  }

  /** Also removes every disk. In a test, every session that agreed must hold in a fresh clone. */
  async stop(triesClones = IS_TEST): Promise<void> {
    try {
      if (triesClones) await this.holdAgreementsToClones();
    } finally {
      await Promise.all([...this.apis, ...this.workers].map(({ service }) => service.stop(false)));
      await Promise.all([this.postgres.stop(), this.temporal.stop()]);
    }
  }
}

/** One API or worker. Its `service` has its home, its log and, for an API, its client. */
export class Member {
  private isFrozen = false;

  constructor(
    private readonly part: Part,
    readonly service: Service,
    private readonly config: object = {},
  ) {}

  get process() {
    return this.service.processes.get(this.part);
  }

  get isUp(): boolean {
    return !!this.process && !hasExited(this.process) && !this.isFrozen;
  }

  get workerId(): string | undefined {
    const file = join(this.service.home, 'worker-id');
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
  }

  /** Resolves when it is running, for which it needs PostgreSQL, and a worker Temporal too. */
  async start(): Promise<void> {
    const { service, part } = this;
    const logged = this.process ? service.log().length : 0;
    const child = service.launch(part);
    this.isFrozen = false;
    const isRunning = (): boolean => {
      if (hasExited(child)) throw new Error(`The ${part} exited. Its log ends:\n${service.log().slice(-3000)}`);
      return service.log().includes('Hubo is running.', logged);
    };
    await until(`the ${part} to run`, isRunning, 170_000);
  }

  /** SIGKILL is a crash, and SIGTERM a clean stop. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (signal !== 'SIGKILL') this.thaw();
    return this.service.kill(signal);
  }

  async restart(signal?: NodeJS.Signals): Promise<void> {
    await this.kill(signal);
    await this.start();
  }

  /** Its connections stay open and its commands run on, as when its machine is cut off. */
  freeze(): void {
    this.isFrozen = this.process?.kill('SIGSTOP') ?? false;
  }

  thaw(): void {
    this.process?.kill('SIGCONT');
    this.isFrozen = false;
  }

  /** Kills it and wipes its disk. A later `start` is that of a new machine. */
  async destroy(): Promise<void> {
    await this.kill();
    rmSync(this.service.home, { recursive: true, force: true, maxRetries: 10 });
    mkdirSync(this.service.home);
    writeFileSync(join(this.service.home, 'config.json'), JSON.stringify(this.config));
  }
}
