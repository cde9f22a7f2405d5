import { resolve } from 'node:path';

/** The flag's, or the one that is active in this shell. Conda's `base` is active in every shell, whatever the project. */
export function pythonEnvironmentOf(flag: string | false | undefined, env = process.env): string | undefined {
  const conda = env.CONDA_DEFAULT_ENV === 'base' ? undefined : env.CONDA_PREFIX;
  const folder = flag ?? (env.VIRTUAL_ENV || conda);
  return folder ? resolve(folder) : undefined;
}
