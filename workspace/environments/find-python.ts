// Finds the Python environments that a project uses and that lie outside its folder.

import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, posix } from 'node:path';
import type { Origin, PythonEnvironment } from '../../protocol/repository/baseline.ts';
import type { RawPath } from '../../protocol/repository/git.ts';
import type { RepositoryLimitation } from '../../protocol/repository/limitations.ts';
import { toText } from '../git/paths.ts';
import { MEGABYTE, statOf } from '../git/system/disk.ts';
import { poetryEnvironmentOf } from './poetry.ts';

const MAX_PROJECTS = 20;
/** The rest of an installation can hold credentials, as conda's settings and records do. */
const INSTALLATION_FOLDERS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'ssl'];

interface Search {
  workTree: string | null;
  paths: RawPath[];
  /** The one that is active in the user's shell. */
  named: string | undefined;
  mayUse(path: string): Promise<boolean>;
}

export async function findPython(
  search: Search,
): Promise<{ python: Origin['python']; limitations: RepositoryLimitation[] }> {
  const { workTree, paths, named } = search;
  if (!paths.some((path) => /\.py$|(^|\/)pyproject\.toml$/.test(path))) return { python: undefined, limitations: [] };
  const hasOwn = (folder: string) => workTree !== null && existsSync(join(workTree, folder, '.venv'));
  const poetryProjects = paths
    .filter((path) => /(^|\/)(poetry\.lock|pyproject\.toml)$/.test(path))
    .map(toText)
    .filter(
      (path) => path.endsWith('.lock') || (workTree && /^\[tool\.poetry[\].]/m.test(textOf(join(workTree, path)))),
    )
    .map((path) => posix.dirname(path));
  const lacking = [...new Set(poetryProjects)].filter((folder) => !hasOwn(folder)).slice(0, MAX_PROJECTS);

  const sources = new Map<string, string>();
  const isUsable = named !== undefined && kindOf(named) !== undefined && (await search.mayUse(named));
  // uv takes no notice of the active environment.
  if (workTree && !hasOwn('.') && !paths.includes('uv.lock')) {
    const source = isUsable ? named : (servicesOwn(workTree) ?? condaEnvironmentOf(workTree));
    if (source && source !== join(workTree, 'venv')) sources.set('.', source);
  }
  for (const folder of workTree && !sources.size ? lacking : []) {
    const source = await poetryEnvironmentOf(join(workTree ?? '', folder), process.env);
    if (source) sources.set(folder, source);
  }
  const environments = [...sources].map(([folder, source]) => describe(folder, realpathSync(source)));
  return {
    python: {
      environments,
      lacksPoetryEnvironment: !sources.has('.') && lacking.some((folder) => !sources.has(folder)),
    },
    limitations: named && !isUsable ? [{ kind: 'python_environment_unused', path: named }] : [],
  };
}

function kindOf(folder: string): PythonEnvironment['kind'] | undefined {
  if (!existsSync(join(folder, 'bin/python'))) return undefined;
  if (existsSync(join(folder, 'pyvenv.cfg'))) return 'virtualenv';
  return existsSync(join(folder, 'conda-meta')) ? 'conda' : undefined;
}

function describe(folder: string, source: string): PythonEnvironment {
  const installation = dirname(dirname(realpathSync(join(source, 'bin/python'))));
  const isShared = ['/', '/usr', '/usr/local', homedir(), join(homedir(), '.local')].includes(installation);
  const isPython = libraryFolders(installation).some((library) => existsSync(join(installation, library, 'os.py')));
  const parts = isPython && !isShared ? INSTALLATION_FOLDERS.map((name) => join(installation, name)) : [];
  return {
    folder,
    source,
    kind: kindOf(source) ?? 'virtualenv',
    readable: parts.filter((path) => statOf(path)?.isDirectory()),
  };
}

/** Such as `lib/python3.12`. */
export function libraryFolders(environment: string): string[] {
  return namesIn(join(environment, 'lib'))
    .filter((name) => /^(python|pypy)\d/.test(name))
    .map((name) => `lib/${name}`)
    .filter((path) => statOf(join(environment, path))?.isDirectory());
}

/** The files of an environment that make it import from the working tree, with their paths in the environment. */
export function editableFiles(environment: string, workTree: string): string[] {
  return libraryFolders(environment)
    .map((library) => `${library}/site-packages`)
    .flatMap((site) => namesIn(join(environment, site)).map((name) => `${site}/${name}`))
    .filter((path) => /\.pth$|\.egg-link$|\/_[^/]*(editable|_impl)[^/]*\.py$/.test(path))
    .filter((path) => textOf(join(environment, path)).includes(workTree));
}

/** The service's shell may have been another project's, so its environment counts only if this one is installed there. */
function servicesOwn(workTree: string): string | undefined {
  const { VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  return [VIRTUAL_ENV, CONDA_PREFIX].find((one) => one && kindOf(one) && editableFiles(one, workTree).length);
}

/** The one that `environment.yml` names. */
function condaEnvironmentOf(workTree: string): string | undefined {
  const definition = textOf(join(workTree, 'environment.yml')) || textOf(join(workTree, 'environment.yaml'));
  const name = /^name:\s*["']?([\w.-]+)/m.exec(definition)?.[1];
  const known = name ? textOf(join(homedir(), '.conda/environments.txt')).split('\n') : [];
  return known.find((folder) => basename(folder) === name && kindOf(folder) === 'conda');
}

function textOf(file: string): string {
  const stats = statOf(file);
  return stats?.isFile() && stats.size < MEGABYTE ? readFileSync(file, 'utf8') : '';
}

export function namesIn(folder: string): string[] {
  return statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
}
