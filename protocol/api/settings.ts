// What a session runs under now: its request, with what hubo.json, discovery and decisions have made of it.
import { z } from 'zod';
import { servicesSchema } from './surroundings.ts';

export const settingsSchema = z.object({
  criteria: z.array(z.string()),
  setup: z.array(z.string()),
  installs: z.array(z.string()).describe("The worker's install commands. Amending `setup` drops them."),
  checks: z.array(z.string()),
  protect: z.array(z.string()),
  env: z.record(z.string(), z.string()).describe('The values of secrets are redacted.'),
  services: servicesSchema,
  checkTimeoutSeconds: z.number(),
});
export type Settings = z.infer<typeof settingsSchema>;
