import type { Environment } from '../settings/environment.ts';

export interface TemporalSettings {
  namespace: string;
  connection: { address: string };
}

export function temporalSettings({ temporalAddress, temporalPort }: Environment): TemporalSettings {
  return { namespace: 'default', connection: { address: temporalAddress ?? `127.0.0.1:${temporalPort}` } };
}
