// PostgreSQL and Temporal as real processes, each on a free port and in a folder of its own.
import { type ChildProcess, execFile, type SpawnOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { readEnvironment } from '../../service/settings/environment.ts';
import { condaForge, findProgram, findTemporal } from '../../worker/programs.ts';
import { freePort, hasExited, launchTied, until } from './service.ts';

const run = promisify(execFile);
const DEBIAN_VERSIONS = '/usr/lib/postgresql';
const NOBODY = 65_534;
/** Root's own tools folder is closed to that user, and a fetched PostgreSQL cannot be moved. */
const PUBLIC_TOOLS = '/var/cache/hubo';

class Server {
  process?: ChildProcess;

  constructor(
    private readonly folder: string,
    private readonly command: string[],
    private readonly options: SpawnOptions,
    private readonly probe: () => Promise<unknown>,
    private readonly crashSignal: NodeJS.Signals,
  ) {}

  /** Resolves when it answers. */
  async start(): Promise<void> {
    const logFile = join(this.folder, 'server.log');
    const child = launchTied(this.command, logFile, this.options);
    this.process = child;
    await until(`${this.command[0]} to answer`, () => {
      if (hasExited(child))
        throw new Error(`${this.command[0]} exited:\n${readFileSync(logFile, 'utf8').slice(-2000)}`);
      return succeeds(this.probe());
    });
  }

  /** As a crash would. Its data stays. */
  async kill(): Promise<void> {
    if (this.process && !hasExited(this.process) && this.process.kill(this.crashSignal))
      await once(this.process, 'exit');
  }

  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }

  /** Also removes its data. */
  async stop(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
export type Temporal = Awaited<ReturnType<typeof startTemporal>>;

export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'hubo-postgres-'));
  // PostgreSQL does not run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'GMT' } };
  if (user) chownSync(folder, NOBODY, NOBODY);
  const bin = await findPostgres(user ? PUBLIC_TOOLS : readEnvironment().tools);
  await run(join(bin, 'initdb'), ['-D', 'data', '-U', 'hubo', '-A', 'trust', '-E', 'UTF8', '--no-sync'], options);

  const port = await freePort();
  const urlOf = (database: string): string => `postgres://hubo@127.0.0.1:${port}/${database}`;
  async function query(text: string, url = urlOf('postgres')) {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  const command = [join(bin, 'postgres'), '-D', 'data', '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-N', '200'];
  // SIGQUIT ends every backend at once and with no checkpoint, so the next start has to recover.
  const server = new Server(folder, command, options, () => query('select 1'), 'SIGQUIT');
  await server.start();
  return Object.assign(server, {
    bin,
    query,
    /** Gives the URL of a new, empty one. */
    async createDatabase(settings = ''): Promise<string> {
      const name = `hubo_${randomBytes(4).toString('hex')}`;
      await query(`create database ${name} ${settings}`);
      return urlOf(name);
    },
  });
}

/** With Temporal's default settings, as an operator's own would have. */
export async function startTemporal(namespace = 'default') {
  const program = await findTemporal(readEnvironment().tools);
  const folder = mkdtempSync(join(tmpdir(), 'hubo-temporal-'));
  const [port, uiPort] = [await freePort(), await freePort()];
  const uiUrl = `http://127.0.0.1:${uiPort}`;
  const command = [
    ...[program, 'server', 'start-dev', '--ip', '127.0.0.1', '--port', `${port}`, '--ui-port', `${uiPort}`],
    ...['--db-filename', join(folder, 'temporal.db'), '--sqlite-pragma', 'journal_mode=WAL'],
    ...['--namespace', namespace, '--log-level', 'error', '--disable-config-file'],
    ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
  ];
  const env = { PATH: process.env.PATH, TEMPORAL_VERSION_CHECK_DISABLED: '1', TEMPORAL_DISABLE_NEWS_FETCH: 'true' };
  const probe = async (): Promise<void> => {
    if (!(await fetch(`${uiUrl}/api/v1/namespaces/${namespace}`)).ok) throw new Error('Not yet.');
  };
  const server = new Server(folder, command, { env }, probe, 'SIGKILL');
  await server.start();
  return Object.assign(server, { address: `127.0.0.1:${port}`, uiUrl, namespace });
}

/** Gives the folder of its programs. Debian keeps them off `PATH`. */
async function findPostgres(tools: string): Promise<string> {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const debians = versions.map((version) => join(DEBIAN_VERSIONS, version, 'bin', 'postgres')).findLast(existsSync);
  const program = debians ?? (await findProgram('postgres', tools, [condaForge('postgresql')]));
  if (!program) throw new Error('PostgreSQL was not found. Install it or micromamba.');
  // A fetch goes into a private folder.
  if (program.startsWith(PUBLIC_TOOLS)) chmodSync(dirname(realpathSync(join(tools, 'postgres'))), 0o755);
  return dirname(realpathSync(program));
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}
