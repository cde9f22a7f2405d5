import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, configSchema, DEFAULT_ENGINE, DEFAULT_MODEL } from '../../protocol/api/config.ts';
import { parseJsonFile } from '../../protocol/api/json.ts';
import { engineKinds } from '../../protocol/api/play.ts';
import { type Environment, isLoopback } from './environment.ts';

/** The operator's `config.json`, with its defaults and the engine that the environment describes. */
export function loadConfig(environment: Environment, env: NodeJS.ProcessEnv = process.env): Config {
  const file = join(environment.home, 'config.json');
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
  const taken = config.sandbox.localPorts.find((port) => ownPortsOf(environment).includes(port));
  if (taken) {
    throw new Error(`${file}: sandbox.localPorts has ${taken}, which is Hubo's or Temporal's own. Take it out.`);
  }
  return config;
}

export function requireRepositoriesIfExposed({ host, home }: Environment, { repositories }: Config): void {
  if (isLoopback(host) || repositories) return;
  throw new Error(
    `HUBO_HOST is ${host}, so other machines can reach the API. List the folders and URL prefixes that sessions may use ` +
      `in ${home}/config.json, such as {"repositories": ["/srv/repos", "https://github.com/acme/"]}.`,
  );
}

/** A command that reached one of these could answer its own session's questions, or read other sessions. */
function ownPortsOf(environment: Environment): (number | undefined)[] {
  const { port, workerPort, temporalPort, temporalUiPort, url, temporalUiUrl, temporalAddress, databaseUrl } =
    environment;
  const ifLocal = (address: string | undefined, usual?: number): number | undefined => {
    if (!address || !URL.canParse(address)) return undefined;
    const { hostname, port } = new URL(address);
    return isLoopback(hostname.replace(/^\[|\]$/g, '')) ? Number(port) || usual : undefined;
  };
  return [
    ...[port, workerPort, temporalPort, temporalUiPort, ifLocal(url), ifLocal(temporalUiUrl)],
    ...[ifLocal(temporalAddress && `grpc://${temporalAddress}`, 7233), ifLocal(databaseUrl, 5432)],
  ];
}
