// What a project's commands need around them: variables, and servers.
import { z } from 'zod';

const MAX_VARIABLES = 200;
const MAX_VALUE_CHARACTERS = 30_000;
const MAX_SERVICES = 20;

const withoutNul = z.string().refine((value) => !value.includes('\0'), 'must not hold a NUL character');
const command = withoutNul.regex(/\S/, 'must not be blank');

export const envSchema = z
  .record(z.string(), withoutNul.max(MAX_VALUE_CHARACTERS))
  .superRefine((env, context) => {
    for (const name of Object.keys(env).filter((name) => !/^[A-Za-z_]\w*$/.test(name))) {
      const message = 'is no name for a variable: use letters, digits and _, with no digit first';
      context.addIssue({ code: 'custom', path: [name], message });
    }
  })
  .refine((env) => Object.keys(env).length <= MAX_VARIABLES, `must have at most ${MAX_VARIABLES} variables`);
export type Variables = z.infer<typeof envSchema>;

const serviceSchema = z.strictObject({
  command: command.describe('Runs the server.'),
  ready: command.describe('Passes once the server is ready.'),
  timeoutSeconds: z.number().positive().max(3600).optional().describe('How long it may take. Default: 60.'),
});
export type Service = z.infer<typeof serviceSchema>;
export const servicesSchema = z.array(serviceSchema).max(MAX_SERVICES);

/** Why a service did not get ready. */
export interface ServiceFailure {
  command: string;
  ready: string;
  /** How the server ended. Null if it was still running after `seconds`. */
  ending: string | null;
  seconds: number;
  output: string;
  readyOutput: string;
}
