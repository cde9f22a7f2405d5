// Finds the programs that npm cannot supply, and fetches those that are missing into the tools folder.
import { existsSync, readdirSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readlink, rm, stat, symlink } from 'node:fs/promises';
import { join, relative } from 'node:path';
import which from 'which';
import type { SandboxPrograms } from '../sandbox/sandbox.ts';

const DOWNLOAD_FOLDER = 'temporal-download';
const FETCH_TIMEOUT_MS = 10 * 60_000;

/** A way to fetch a program without being root. */
interface Source {
  /** The package manager, which must be on `PATH`. */
  client: string;
  /** Installs into an empty folder, and returns the folder that holds `bin`. */
  install(folder: string): Promise<string>;
}

export async function findTemporal(toolsFolder: string): Promise<string> {
  const found = await findProgram('temporal', toolsFolder, [condaForge('temporalio-cli')]);
  return found ?? downloadedTemporal(toolsFolder) ?? downloadTemporal(toolsFolder);
}

/** Never throws: without its programs the service still starts, and a session blocks with the remedy. */
export async function findSandboxPrograms(toolsFolder: string): Promise<SandboxPrograms> {
  if (process.platform !== 'linux') return {};
  return { bwrap: await findProgram('bwrap', toolsFolder, [condaForge('bubblewrap'), debian('bubblewrap')]) };
}

/** Looks on `PATH` and in the tools folder, and fetches nothing. */
export async function installedProgram(name: string, toolsFolder: string): Promise<string | undefined> {
  const found = await which(name, { nothrow: true });
  return found ?? (await which(join(toolsFolder, name, 'bin', name), { nothrow: true })) ?? undefined;
}

/** The copy that the Temporal SDK downloaded, when there was no other. */
export function downloadedTemporal(toolsFolder: string): string | undefined {
  const folder = join(toolsFolder, DOWNLOAD_FOLDER);
  const name = existsSync(folder) && readdirSync(folder).find((entry) => !entry.endsWith('.downloading'));
  return name ? join(folder, name) : undefined;
}

/** The SDK downloads Temporal only in order to start it, so one is started and stopped again. */
async function downloadTemporal(toolsFolder: string): Promise<string> {
  const executable = { type: 'cached-download' as const, downloadDir: join(toolsFolder, DOWNLOAD_FOLDER) };
  process.stderr.write(`Downloading temporal into ${executable.downloadDir}\n`);
  try {
    await mkdir(executable.downloadDir, { recursive: true });
    // In a process of its own, because the SDK's native runtime can be set up only once, and the worker needs to.
    const script = `const { TestWorkflowEnvironment } = await import(${JSON.stringify(import.meta.resolve('@temporalio/testing'))});
      await (await TestWorkflowEnvironment.createLocal({ server: ${JSON.stringify({ executable })} })).teardown();`;
    await run(process.execPath, ['--input-type=module', '--eval', script], toolsFolder);
    return downloadedTemporal(toolsFolder) ?? '';
  } catch (error) {
    // The SDK gives the server five seconds to start, which is too little on a slow machine.
    const downloaded = downloadedTemporal(toolsFolder);
    if (downloaded) return downloaded;
    const cause = /Failed to start.*/.exec((error as Error).message)?.[0] ?? (error as Error).message;
    const remedy = 'Install the Temporal CLI (https://docs.temporal.io/cli) or micromamba, or set TEMPORAL_ADDRESS.';
    throw new Error(`Temporal could not be downloaded: ${cause}\n${remedy}`);
  }
}

export async function findProgram(name: string, toolsFolder: string, sources: Source[]): Promise<string | undefined> {
  for (const source of sources) {
    const installed = await installedProgram(name, toolsFolder);
    if (installed) return installed;
    if (!(await which(source.client, { nothrow: true }))) continue;
    process.stderr.write(`Fetching ${name} with ${source.client} into ${toolsFolder}\n`);
    await fetchProgram(name, toolsFolder, source).catch((error: Error) => {
      process.stderr.write(`Could not fetch ${name} with ${source.client}: ${error.message}\n`);
    });
  }
  return installedProgram(name, toolsFolder);
}

// Each fetch has a folder of its own, and making the link publishes it: the first to finish wins, and one that is
// killed leaves nothing that looks installed.
async function fetchProgram(name: string, toolsFolder: string, source: Source): Promise<void> {
  await mkdir(toolsFolder, { recursive: true });
  await removeAbandoned(name, toolsFolder);
  const folder = await mkdtemp(join(toolsFolder, `${name}.fetch-`));
  try {
    const prefix = await source.install(folder);
    await run(join(prefix, 'bin', name), ['--version'], folder);
    await symlink(relative(toolsFolder, prefix), join(toolsFolder, name));
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

async function removeAbandoned(name: string, toolsFolder: string): Promise<void> {
  const link = join(toolsFolder, name);
  const published = await readlink(link).catch(() => undefined);
  if (published && !(await which(join(link, 'bin', name), { nothrow: true }))) await rm(link, { force: true });
  for (const entry of await readdir(toolsFolder)) {
    if (!entry.startsWith(`${name}.fetch-`) || published?.startsWith(entry)) continue;
    const folder = join(toolsFolder, entry);
    const changedMs = (await stat(folder).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changedMs > 2 * FETCH_TIMEOUT_MS) await rm(folder, { recursive: true, force: true });
  }
}

export function condaForge(packageName: string): Source {
  return {
    client: 'micromamba',
    async install(folder) {
      const [prefix, root] = [join(folder, 'prefix'), join(folder, 'root')];
      const from = ['--override-channels', '--channel', 'conda-forge', packageName];
      // With a package cache of its own, a killed fetch cannot leave a lock or half a package for the next.
      const env = { CONDA_PKGS_DIRS: join(root, 'pkgs') };
      await run('micromamba', ['create', '--yes', '--quiet', '-r', root, '-p', prefix, ...from], folder, env);
      await rm(root, { recursive: true, force: true });
      return prefix;
    },
  };
}

export function debian(packageName: string): Source {
  return {
    client: 'apt-get',
    async install(folder) {
      await run('apt-get', ['download', packageName], folder);
      for (const archive of await readdir(folder)) await run('dpkg-deb', ['--extract', archive, '.'], folder);
      return join(folder, 'usr');
    },
  };
}

async function run(program: string, args: string[], cwd: string, env?: Record<string, string>): Promise<void> {
  const { execa } = await import('execa');
  await execa(program, args, { cwd, env, stdin: 'ignore', timeout: FETCH_TIMEOUT_MS });
}
