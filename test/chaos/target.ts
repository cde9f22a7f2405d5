import type { Client } from '../../clients/client.ts';
import type { Random } from './random.ts';

export interface Target {
  client(): Client;
  /** The faults to inject, one at a time. Each resolves when the service has recovered. */
  disruptions: Disruption[];
  log(): string;
  stop(): Promise<void>;
}

interface Disruption {
  name: string;
  weight: number;
  isKill: boolean;
  /** Whether this fault can lose a model reply that is on its way to a worker. */
  losesReplies: boolean;
  inject(random: Random): Promise<void>;
}
