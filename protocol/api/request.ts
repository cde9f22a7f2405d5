// What a user may ask for: a session, and a repository's own defaults for one.
import { z } from 'zod';
import { attachmentsSchema } from './attachments.ts';
import { envSchema, servicesSchema } from './surroundings.ts';

const MAX_LIST_ITEMS = 200;
// Node's timers overflow at 24 days.
const MAX_CHECK_SECONDS = 86_400;

export const text = z.string().regex(/\S/, 'must not be blank');
/** Text that is handed to a program as an argument, which cannot hold a NUL. */
const argument = text.refine((value) => !value.includes('\0'), 'must not hold a NUL character');
const list = z.array(argument).max(MAX_LIST_ITEMS);
const revision = argument.regex(/^[^-]/, 'must not begin with a dash');

export const modeSchema = z.enum(['implement', 'review']);
export type Mode = z.infer<typeof modeSchema>;

const limit = z.number().positive().nullable();
export const budgetSchema = z.strictObject({ usd: limit, minutes: limit, rounds: z.int().min(0).nullable() });
export type Budget = z.infer<typeof budgetSchema>;

const targetSchema = z.union(
  [
    z.strictObject({ base: revision, head: revision.optional() }),
    z.strictObject({ commit: revision }),
    z.strictObject({ staged: z.literal(true) }),
    z.strictObject({ paths: list.min(1) }),
    z.strictObject({ patch: z.string() }),
    z.strictObject({ text: z.string() }),
  ],
  'must be one of {base, head?}, {commit}, {staged: true}, {paths}, {patch} or {text}',
);
export type Target = z.infer<typeof targetSchema>;

const REPO_FORMS = /^(\/|(file|https|ssh):\/\/|\w[\w.-]*@\w[\w.-]*:)/;

export const githubSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .max(500)
    .regex(/^[\w:/.-]+$/, 'must be the address of an issue or a pull request'),
  commit: z
    .string()
    .regex(/^[0-9a-f]{40,64}$/)
    .optional()
    .describe("The pull request's commit that is reviewed."),
});

export const requestSchema = z
  .strictObject({
    mode: modeSchema.describe('Default: implement.'),
    repo: argument.regex(REPO_FORMS, 'must be an absolute path, or a file, https or ssh URL'),
    ref: revision.describe('Start from this commit. Default: the working tree as it stands.'),
    from: argument.describe('The id of an ended session to follow up.'),
    task: text.describe('What to do, or what to look at.'),
    github: githubSchema.describe('The issue or pull request that the task came from. The service never contacts it.'),
    criteria: list.describe('Acceptance or review criteria.'),
    attachments: attachmentsSchema,
    setup: list.describe('Shell commands that prepare a checkout.'),
    checks: list.describe(
      "Shell commands that must pass for agreement. A review runs them once. Default: the project's usual test command.",
    ),
    env: envSchema.describe('Variables for every command. Those named like *TOKEN* or *KEY* are redacted.'),
    services: servicesSchema.describe("Servers that run in the sandbox, on the commands' loopback."),
    pythonEnvironment: argument
      .regex(/^\//, 'must be an absolute path')
      .describe('A virtualenv or conda environment for the commands to use.'),
    protect: list.describe('Globs that the change may not touch.'),
    checkTimeoutSeconds: z.number().positive().max(MAX_CHECK_SECONDS).describe('Default: 1800.'),
    target: targetSchema.describe('Review only. Default: the uncommitted changes.'),
    deliver: z.enum(['branch', 'apply', 'none']).describe('Default: branch for a path, none for a URL.'),
    budget: budgetSchema.partial().describe('Default: 25 USD and 240 minutes. Null is no limit.'),
    engines: z
      .strictObject({ author: text, challenger: text })
      .partial()
      .describe('From config.json, or external, claude, codex, copilot, gemini or opencode.'),
  })
  .partial();
export type SessionRequest = z.infer<typeof requestSchema>;

/** `hubo.json`. */
export const repoConfigSchema = requestSchema
  .pick({ setup: true, checks: true, env: true, services: true, protect: true, criteria: true })
  .extend({ copy: list.optional(), decisions: list.optional() });
export type RepoConfig = z.infer<typeof repoConfigSchema>;

export const decisionSchema = z.strictObject({
  escalationId: argument,
  text: text.optional(),
  rulings: z.array(z.strictObject({ id: text, ruling: z.enum(['uphold', 'dismiss']) })).optional(),
  budget: budgetSchema.partial().optional(),
  amend: requestSchema
    .pick({
      setup: true,
      checks: true,
      env: true,
      services: true,
      protect: true,
      checkTimeoutSeconds: true,
      engines: true,
    })
    .optional(),
});
export type Decision = z.infer<typeof decisionSchema>;

export function isUrl(repo: string): boolean {
  return !repo.startsWith('/');
}

export function withoutCredentials(repo: string | undefined): string | undefined {
  return repo?.replace(/^(https:\/\/)[^/]*@/, '$1');
}
