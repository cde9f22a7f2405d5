// The real sandbox, for any test. On a fresh machine the first call fetches its programs.
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { configSchema } from '../../protocol/api/config.ts';
import { createSandbox } from '../../sandbox/create-sandbox.ts';
import type { Sandbox, SandboxPaths } from '../../sandbox/sandbox.ts';
import { createRedactor } from '../../service/redaction.ts';
import { readEnvironment } from '../../service/settings/environment.ts';
import { findSandboxPrograms } from '../../worker/programs.ts';

interface Options {
  /** As in `config.json`. */
  config?: object;
  secrets?: string[];
  env?: NodeJS.ProcessEnv;
}

/** `home` stands for Hubo's home. */
export async function realSandbox(home: string, { config = {}, secrets = [], env }: Options = {}): Promise<Sandbox> {
  const programs = await findSandboxPrograms(readEnvironment().tools);
  return createSandbox({ home, programs, config: configSchema.parse(config), redact: createRedactor(secrets), env });
}

/** Makes the empty folders of a checkout below `home`. */
export function makeSandboxPaths(home: string): SandboxPaths {
  const folder = realpathSync(mkdtempSync(join(home, 'checkout-')));
  const folders = { root: join(folder, 'root'), temp: join(folder, 'temp'), home: join(folder, 'home') };
  for (const path of Object.values(folders)) mkdirSync(path);
  return { ...folders, readable: [], hidden: [] };
}
