import type { Client } from '../../clients/client.ts';
import type { Random } from './random.ts';

export interface Target {
  client(): Client;
  /** One is picked at a time, and resolves when the service is whole again. */
  mishaps: Mishap[];
  log(): string;
  stop(): Promise<void>;
}

interface Mishap {
  name: string;
  weight: number;
  isKill: boolean;
  /** Whether a reply that is on its way to a worker can be lost by it. */
  losesReplies: boolean;
  befall(random: Random): Promise<void>;
}
