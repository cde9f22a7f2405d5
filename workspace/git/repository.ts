// The user's repository. Git runs there with their settings, except those that would start a program or prompt.

import { readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { GitSettings, ObjectFormat } from '../../protocol/repository/git.ts';
import { CannotBegin } from '../../service/errors.ts';
import { isShortage } from './system/disk.ts';
import { type Launch, launch, ProgramFailed } from './system/launcher.ts';

export interface Repository {
  /** The top of the working tree, or the git directory if there is none. */
  root: string;
  bare: boolean;
  /** The git directory that holds the objects and refs, which linked worktrees share. */
  commonDir: string;
  format: ObjectFormat;
  shallow: boolean;
  git(args: string[], options?: Launch): Promise<Buffer>;
}

/** Opens the repository at or above a path. Throws `CannotBegin`. */
export async function openRepository(path: string, signal?: AbortSignal): Promise<Repository> {
  const real = await realpath(path).catch((error) => {
    throw new CannotBegin({ kind: 'path_unavailable', path, errorCode: error.code });
  });
  const cwd = (await stat(real)).isDirectory() ? real : dirname(real);
  const questions = ['--is-inside-work-tree', '--is-shallow-repository', '--show-object-format', '--show-cdup'];
  const answer = await usersGit(['rev-parse', ...questions, '--git-common-dir'], { cwd, signal }).catch((error) => {
    throw new CannotBegin({ kind: 'not_a_repository', path, complaint: complaintOf(error) });
  });
  const [inWorkTree, shallow, format, ...places] = answer.toString().slice(0, -1).split('\n');
  const bare = inWorkTree !== 'true';
  const commonDir = resolve(cwd, places.slice(bare ? -1 : 1).join('\n'));
  const root = bare ? commonDir : resolve(cwd, places[0] ?? '');
  return {
    root,
    bare,
    commonDir,
    format: format as ObjectFormat,
    shallow: shallow === 'true',
    git: (args, options) => usersGit(args, { cwd: root, signal, ...options }),
  };
}

/** Null unless a repository's working tree begins at this very folder. */
export async function repositoryAt(folder: string, signal?: AbortSignal): Promise<Repository | null> {
  const repository = await openRepository(folder, signal).catch((error) => {
    if (error instanceof CannotBegin) return null;
    throw error;
  });
  return repository?.root === folder ? repository : null;
}

/** What git said when it refused. Any other error, such as a cancel or a full disk, is rethrown. */
export function complaintOf(error: unknown): string {
  const NOT_INSTALLED = 127;
  if (!(error instanceof ProgramFailed) || error.exitCode === NOT_INSTALLED || isShortage(error)) throw error;
  return error.stderr.replace(/^(fatal|error): /gm, '').replace(/\.$/, '');
}

/** For a question that git answers with "no" by failing. */
export function orNull(error: unknown): null {
  complaintOf(error);
  return null;
}

export async function resolveRevision(
  repository: Repository,
  revision: string,
  type = 'commit',
): Promise<string | null> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{${type}}`];
  const id = (await repository.git(args).catch(orNull))?.toString().trim();
  return id && /^[0-9a-f]+$/.test(id) ? id : null;
}

// The service may have been started by a git hook, whose variables would point every command at that repository.
const UNWANTED_VARIABLE =
  /^(GIT_(?!SSH|SSL_|HTTP_|EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))|SSH_ASKPASS)/;

export function usersGit(args: string[], options: Launch): Promise<Buffer> {
  // `safe.directory` guards against programs that another user's settings name, and none of those is run here.
  const settings = [
    'core.hooksPath=/dev/null',
    'core.fsmonitor=',
    'core.askPass=',
    'gc.auto=0',
    'maintenance.auto=false',
    'safe.directory=*',
  ];
  return launch(['git', ...settings.flatMap((setting) => ['-c', setting]), ...args], {
    ...options,
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNWANTED_VARIABLE.test(name))),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_LITERAL_PATHSPECS: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_TERMINAL_PROMPT: '0',
      GCM_INTERACTIVE: 'never',
      SSH_ASKPASS_REQUIRE: 'never',
      // A partial clone would otherwise fetch what it lacks, and so write in the user's repository.
      GIT_ALLOW_PROTOCOL: 'none',
      ...options.env,
    },
  });
}

export const PLAIN_SETTINGS: GitSettings = {
  name: 'Hubo',
  email: 'hubo@localhost',
  excludes: '',
  attributes: '',
  autocrlf: false,
  fileMode: true,
  filters: [],
};

export async function readConfig(repository: Repository, source: string[] = []): Promise<Map<string, string>> {
  const records = (await repository.git(['config', ...source, '--list', '-z'])).toString().split('\0');
  return new Map(
    records.map((record) => {
      const [key = '', ...value] = record.split('\n');
      return [key, value.length ? value.join('\n') : 'true'];
    }),
  );
}

export async function readSettings(repository: Repository): Promise<GitSettings> {
  const config = await readConfig(repository);
  const isOn = (key: string, fallback: string) => !/^(false|no|off|0|)$/i.test(config.get(key) ?? fallback);
  const rules = async (key: string, globalName: string, localName: string) => {
    const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', globalName);
    const global = resolve(repository.root, config.get(key)?.replace(/^~(?=\/)/, homedir()) ?? usual);
    const files = [global, join(repository.commonDir, 'info', localName)];
    const contents = await Promise.all(files.map((file) => readFile(file).catch(() => undefined)));
    const lines = contents.flatMap((content) => new TextDecoder().decode(content).split(/\r?\n/));
    return lines.flatMap((line) => (/^(#|$)/.test(line) ? [] : `${line}\n`)).join('');
  };
  const filters = [...config].flatMap(
    ([key, value]) => (value && /^filter\.(.+)\.(clean|process)$/.exec(key)?.[1]) || [],
  );
  return {
    name: config.get('user.name')?.trim() || PLAIN_SETTINGS.name,
    email: config.get('user.email') || PLAIN_SETTINGS.email,
    excludes: await rules('core.excludesfile', 'ignore', 'exclude'),
    attributes: await rules('core.attributesfile', 'attributes', 'attributes'),
    autocrlf: config.get('core.autocrlf')?.toLowerCase() === 'input' ? 'input' : isOn('core.autocrlf', 'false'),
    fileMode: isOn('core.filemode', 'true'),
    filters: [...new Set(filters)],
  };
}
