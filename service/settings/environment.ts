// Settings from environment variables. This file loads no schema library, because that would slow every command.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

export interface Environment {
  home: string;
  tools: string;
  host: string;
  port: number;
  /** Where clients find the API. */
  url: string;
  tokenFile: string;
  temporalPort: number;
  temporalUiPort: number;
  temporalAddress: string | undefined;
  /** Where a browser finds Temporal's Web UI. */
  temporalUiUrl: string;
  databaseUrl: string | undefined;
  /** Where a worker answers probes and Prometheus, if anywhere. */
  workerPort: number | undefined;
  /** How long a worker that is told to stop lets model calls go on. */
  stopGraceMs: number;
}

export function readEnvironment(env: NodeJS.ProcessEnv = process.env): Environment {
  const defaults = envPaths('hubo', { suffix: '' });
  const home = resolve(env.HUBO_HOME || usualHome(defaults.data));
  const host = env.HUBO_HOST || '127.0.0.1';
  const port = portOf(env, 'HUBO_PORT', 7433);
  const temporalUiPort = portOf(env, 'HUBO_TEMPORAL_UI_PORT', 8233);
  const reachableHost = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  return {
    home,
    tools: resolve(env.HUBO_TOOLS || defaults.cache),
    host,
    port,
    url: (env.HUBO_URL || `http://${reachableHost}:${port}`).replace(/\/+$/, ''),
    tokenFile: join(home, 'token'),
    temporalPort: portOf(env, 'HUBO_TEMPORAL_PORT', 7233),
    temporalUiPort,
    temporalAddress: env.TEMPORAL_ADDRESS || undefined,
    temporalUiUrl: env.HUBO_TEMPORAL_UI_URL || `http://127.0.0.1:${temporalUiPort}`,
    databaseUrl: env.HUBO_DATABASE_URL || undefined,
    workerPort: env.HUBO_WORKER_PORT ? portOf(env, 'HUBO_WORKER_PORT', 0) : undefined,
    stopGraceMs: graceSecondsOf(env) * 1000,
  };
}

/** Checkouts lie in the home, and the space in macOS's "Application Support" breaks scripts that do not quote paths. */
function usualHome(platformFolder: string): string {
  return process.platform === 'darwin' && !existsSync(platformFolder) ? join(homedir(), '.hubo') : platformFolder;
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127\.[\d.]+|::1)$/i.test(host);
}

function graceSecondsOf({ HUBO_STOP_GRACE_SECONDS: given }: NodeJS.ProcessEnv): number {
  const seconds = Number(given || 10);
  if (seconds >= 0 && seconds <= 3600) return seconds;
  throw new Error(`HUBO_STOP_GRACE_SECONDS is "${given}". Set it to a number from 0 to 3600.`);
}

function portOf(env: NodeJS.ProcessEnv, name: string, fallback: number): number {
  const port = Number(env[name] || fallback);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) {
    throw new Error(`${name} is "${env[name]}". Set it to a port from 1 to 65535.`);
  }
  return port;
}
