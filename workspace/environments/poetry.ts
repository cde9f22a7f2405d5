// Where Poetry keeps a project's virtualenv, found as Poetry 1 and 2 do, without running it.

import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { GUARDS_FOLDER } from '../../sandbox/sandbox.ts';
import { statOf } from '../git/system/disk.ts';

/** Undefined if Poetry has made none for the project in this folder. */
export async function poetryEnvironmentOf(project: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const home = env.HOME || homedir();
  const [caches, configs] =
    process.platform === 'darwin'
      ? [join(home, 'Library/Caches'), join(home, 'Library/Application Support')]
      : [env.XDG_CACHE_HOME || join(home, '.cache'), env.XDG_CONFIG_HOME || join(home, '.config')];
  const local = await readToml(join(project, 'poetry.toml'));
  const global = await readToml(join(env.POETRY_CONFIG_DIR || join(configs, 'pypoetry'), 'config.toml'));
  const setting = (...keys: string[]) => textAt(local, keys) ?? textAt(global, keys);
  const cache = env.POETRY_CACHE_DIR || setting('cache-dir') || join(caches, 'pypoetry');
  const given = env.POETRY_VIRTUALENVS_PATH || setting('virtualenvs', 'path') || '{cache-dir}/virtualenvs';
  const folder = resolve(
    project,
    given.replace('{cache-dir}', () => cache).replace(/^~(?=\/)/, () => home),
  );
  if (!statOf(join(folder, '.'))) return undefined;

  const mark = `-${createHash('sha256').update(project).digest('base64url').slice(0, 8)}-py`;
  const madeAt = (name: string) => statOf(join(folder, name, 'pyvenv.cfg'))?.mtimeMs ?? 0;
  const names = readdirSync(folder)
    .filter((name) => name.includes(mark) && madeAt(name))
    .sort((one, other) => madeAt(other) - madeAt(one));
  // `poetry env use` notes its choice here.
  const choices = await readToml(join(folder, 'envs.toml'));
  const isChosen = (name: string) => name.endsWith(`-py${textAt(choices, [name.replace(/-py[\d.]+$/, ''), 'minor'])}`);
  const name = names.find(isChosen) ?? names[0];
  return name && join(folder, name);
}

async function readToml(file: string): Promise<unknown> {
  if (!statOf(file)?.isFile()) return {};
  const { parse } = await import('smol-toml');
  try {
    return parse(readFileSync(file, 'utf8'));
  } catch {
    return {};
  }
}

function textAt(table: unknown, keys: string[]): string | undefined {
  const value = keys.reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], table);
  return typeof value === 'string' ? value : undefined;
}

const GUARD = `#!/bin/sh
PATH=$(printf %s "$PATH" | sed 's|[^:]*/${GUARDS_FOLDER}:||g')
if [ "$1" = run ] && command -v poetry >/dev/null && ! poetry env info --path >/dev/null 2>&1 &&
  [ "$(poetry config virtualenvs.create)" != false ]; then
  echo 'This project has no Poetry environment, and an empty one would run programs from elsewhere. Add "poetry install" to the set-up, or name yours with --python-env.' >&2
  exit 1
fi
exec poetry "$@"
`;

/** Where it finds none, `poetry run` makes an empty virtualenv and runs whatever is on `PATH`. This makes it fail. */
export function guardPoetry(home: string): void {
  mkdirSync(join(home, GUARDS_FOLDER));
  writeFileSync(join(home, GUARDS_FOLDER, 'poetry'), GUARD, { mode: 0o755 });
}
