import type { ClientConnectConfig } from '@temporalio/envconfig';
import type { ProxyConfig } from '@temporalio/worker';
import { proxyFor } from './outbound.ts';
import type { Environment } from './settings/environment.ts';

export interface TemporalSettings {
  namespace: string;
  connection: ClientConnectConfig['connectionOptions'];
}

/** gRPC would send even loopback through a lower-case `https_proxy`, and does not read an upper-case `NO_PROXY`. */
export function proxyChannelArgs({ connection }: TemporalSettings): Record<string, number> {
  return proxyFor(`https://${connection.address}`) ? {} : { 'grpc.enable_http_proxy': 0 };
}

/** The worker's connection reads no variable, so it is given the proxy that gRPC gives the client's. */
export function workerProxy({ connection }: TemporalSettings): ProxyConfig | undefined {
  if (!process.env.https_proxy && !process.env.http_proxy) return undefined;
  const proxy = proxyFor(`https://${connection.address}`);
  if (proxy?.protocol !== 'http:') return undefined;
  const [username = '', password = ''] = [proxy.username, proxy.password].map(decodeURIComponent);
  const targetHost = `${proxy.hostname}:${proxy.port || 80}`;
  return { type: 'http-connect', targetHost, ...(username && { basicAuth: { username, password } }) };
}

/** An outside Temporal is described by Temporal's own `TEMPORAL_*` variables, which the embedded one ignores. */
export async function temporalSettings({ temporalAddress, temporalPort }: Environment): Promise<TemporalSettings> {
  if (!temporalAddress) return { namespace: 'default', connection: { address: `127.0.0.1:${temporalPort}` } };
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  // Compose passes a variable that is not set as an empty one.
  const overrideEnvVars = Object.fromEntries(Object.entries(process.env).filter(([, value]) => value));
  const { namespace = 'default', connectionOptions } = loadClientConnectConfig({
    // The key in a profile of the Temporal CLI must not be sent to another address.
    disableFile: true,
    overrideEnvVars: overrideEnvVars as Record<string, string>,
  });
  return { namespace, connection: connectionOptions };
}
