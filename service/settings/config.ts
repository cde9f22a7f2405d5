import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, configSchema, DEFAULT_ENGINE, DEFAULT_MODEL } from '../../protocol/api/config.ts';
import { parseJsonFile } from '../../protocol/api/json.ts';
import { engineKinds } from '../../protocol/api/play.ts';
import type { Environment } from './environment.ts';

/** The operator's `config.json`, with its defaults and the engine that the environment describes. */
export function loadConfig({ home }: Environment, env: NodeJS.ProcessEnv = process.env): Config {
  const file = join(home, 'config.json');
  const config = existsSync(file) ? parseJsonFile(file, readFileSync(file), configSchema) : configSchema.parse({});
  config.engines[DEFAULT_ENGINE] ??= {
    type: 'anthropic',
    model: env.HUBO_MODEL || DEFAULT_MODEL,
    baseUrl: env.ANTHROPIC_BASE_URL || undefined,
    apiKeyEnv: 'ANTHROPIC_API_KEY',
  };
  for (const [side, name] of Object.entries(config.defaultEngines)) {
    if (engineKinds(config).has(name)) continue;
    throw new Error(`${file}: defaultEngines.${side} is "${name}", which is not among its engines.`);
  }
  return config;
}
