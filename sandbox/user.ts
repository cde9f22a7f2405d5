// The user who runs Hubo. Commands use that user's toolchains and settings.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

export interface User {
  /** A real path. */
  home: string;
  env: NodeJS.ProcessEnv;
}

export function userOf(env: NodeJS.ProcessEnv): User {
  const home = env.HOME || homedir();
  return { home: existsSync(home) ? realpathSync(home) : home, env };
}

/** An absolute path stays as it is. */
export function fromHome(user: User, ...path: string[]): string {
  return resolve(user.home, ...path);
}

/** Where programs that follow the platform's custom keep their settings. */
export function configFolder(user: User, path: string): string {
  const usual = process.platform === 'darwin' ? 'Library/Application Support' : user.env.XDG_CONFIG_HOME || '.config';
  return fromHome(user, usual, path);
}

/** A file that cannot be read is one that the user's tools do not read either. */
export function readSettings(path: string | undefined): string {
  try {
    return new TextDecoder().decode(readFileSync(path ?? '')).replaceAll('\r\n', '\n');
  } catch {
    return '';
  }
}
