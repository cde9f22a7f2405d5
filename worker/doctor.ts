// What Hubo needs of the machine, each missing piece with the command that fixes it. It fetches nothing.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { agentsOnPath } from '../agent/outside/programs.ts';
import { CLOUD_OF, type Config, type EngineConfig } from '../protocol/api/config.ts';
import { KNOWN_AGENTS } from '../protocol/api/play.ts';
import { agentOptions } from '../protocol/text/outside.ts';
import { NoSandbox } from '../sandbox/no-sandbox.ts';
import type { Environment } from '../service/settings/environment.ts';
import { damagedStoreRemedy, isDamaged } from '../store/database/damage.ts';
import { STORE_DATABASE } from '../store/database/open.ts';
import { downloadedTemporal, installedProgram } from './programs.ts';
import { probeSandbox } from './sandbox-probe.ts';
import { FILLED_TABLE, TEMPORAL_DATABASE } from './temporal-database.ts';

export interface Diagnosis {
  name: string;
  ok: boolean;
  detail: string;
  remedy?: string;
}

const OLDEST_NODE = '20.20';
/** The first that reads `GIT_CONFIG_COUNT`. Hubo does without `ls-files --sparse` (2.35) and `core.fsync` (2.36). */
const OLDEST_GIT = '2.31';

export function diagnose(environment: Environment, config: Config): Promise<Diagnosis[]> {
  return Promise.all([
    version('Node', process.versions.node, OLDEST_NODE, 'Install a newer one: `nvm install --lts`.'),
    git(),
    temporal(environment),
    sandbox(environment, config),
    home(environment),
    ...databases(environment),
    agents(config),
    ...Object.entries(config.engines).map(([name, engine]) => key(name, engine)),
  ]);
}

const fine = (name: string, detail: string): Diagnosis => ({ name, ok: true, detail });
const broken = (name: string, detail: string, remedy: string): Diagnosis => ({ name, ok: false, detail, remedy });

function version(name: string, found: string | undefined, oldest: string, remedy: string): Diagnosis {
  if (!found) return broken(name, 'not found', remedy);
  const isRecent = found.localeCompare(oldest, 'en', { numeric: true }) >= 0;
  return isRecent ? fine(name, found) : broken(name, `${found} is older than ${oldest}`, remedy);
}

async function git(): Promise<Diagnosis> {
  const { stdout } = await promisify(execFile)('git', ['--version']).catch(() => ({ stdout: '' }));
  const install = process.platform === 'darwin' ? 'brew install git' : 'sudo apt-get install git';
  return version(
    'git',
    /\d+(?:\.\d+)+/.exec(stdout)?.[0],
    OLDEST_GIT,
    `Install ${OLDEST_GIT} or later: \`${install}\`.`,
  );
}

async function temporal({ temporalAddress, tools }: Environment): Promise<Diagnosis> {
  if (temporalAddress) return fine('Temporal', `TEMPORAL_ADDRESS is ${temporalAddress}`);
  const program = (await installedProgram('temporal', tools)) ?? downloadedTemporal(tools);
  if (program) return fine('Temporal', program);
  const remedy = 'Run `hubo serve`, which fetches it, or put the Temporal CLI on PATH: `brew install temporal`.';
  return broken('Temporal', `not on PATH or in ${tools}`, remedy);
}

async function sandbox({ home, tools }: Environment, config: Config): Promise<Diagnosis> {
  try {
    const programs = { bwrap: await installedProgram('bwrap', tools) };
    const whyNoServices = await probeSandbox(home, programs, config);
    const ran = whyNoServices ? `ran commands, but no service (${whyNoServices})` : 'ran commands and a service';
    if (process.platform !== 'darwin') return fine('sandbox', `${ran} in ${programs.bwrap}`);
    const ports = config.sandbox.allowLocalBinding
      ? "sandbox.allowLocalBinding is on, so commands reach every port on this machine's loopback, Temporal's too"
      : 'tests cannot open a port unless sandbox.allowLocalBinding is on';
    return fine('sandbox', `${ran} under Seatbelt; ${ports}`);
  } catch (error) {
    const { symptom, remedy } = error instanceof NoSandbox ? error : new NoSandbox((error as Error).message);
    return broken('sandbox', symptom, remedy);
  }
}

async function home({ home }: Environment): Promise<Diagnosis> {
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    await rm(await mkdtemp(join(home, 'doctor-')), { recursive: true });
    return fine('home', `${home} is writable`);
  } catch (error) {
    const remedy = `Set HUBO_HOME to a folder of your own, or run \`sudo chown -R "$USER" '${home}'\`.`;
    return broken('home', (error as Error).message, remedy);
  }
}

/** Those that are files in the home, once they have been made. */
function databases({ home, databaseUrl, temporalAddress }: Environment): Diagnosis[] {
  const inspect = (name: string, remedyFor: (file: string) => string, filledTable?: string): Diagnosis[] => {
    const file = join(home, name);
    if (!existsSync(file)) return [];
    if (!isDamaged(file, { isThorough: true, filledTable })) return [fine(name, 'no damage found')];
    return [broken(name, `${file} is damaged`, remedyFor(file))];
  };
  const makeAnew = (file: string): string =>
    `Run \`hubo stop\`, and delete ${file} and its -wal and -shm files. Hubo makes it anew, and sessions go on.`;
  return [
    ...(databaseUrl ? [] : inspect(STORE_DATABASE, damagedStoreRemedy)),
    ...(temporalAddress ? [] : inspect(TEMPORAL_DATABASE, makeAnew, FILLED_TABLE)),
  ];
}

async function agents(config: Config): Promise<Diagnosis> {
  const found = await agentsOnPath(config);
  if (!found.length) return fine('agents', `none of ${KNOWN_AGENTS.join(', ')} is on PATH`);
  return fine('agents', `${found.join(', ')}; with no key: hubo run "…" ${agentOptions(found)}`);
}

function key(engine: string, { type, apiKeyEnv: variable }: EngineConfig): Diagnosis {
  const name = `engine ${engine}`;
  if (!variable)
    return fine(name, CLOUD_OF[type] ? "uses its cloud's credentials, which were not tried" : 'needs no key');
  if (process.env[variable]?.trim()) return fine(name, `${variable} is set`);
  return broken(name, `${variable} is not set`, `Run \`export ${variable}=<your key>\`, and start Hubo again.`);
}
