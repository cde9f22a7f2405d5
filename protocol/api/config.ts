// The operator's `config.json`.
import { z } from 'zod';

const perMillionTokens = z.number().nonnegative();
const priceSchema = z.strictObject({
  input: perMillionTokens,
  output: perMillionTokens,
  cacheRead: perMillionTokens.optional(),
});
export type Price = z.infer<typeof priceSchema>;

const engineType = z.enum(['anthropic', 'bedrock', 'bedrock-mantle', 'vertex', 'openai', 'openai-responses']);

export type Cloud = 'aws' | 'google';
/** The engines that, with no key, sign in as their cloud's own tools do. */
export const CLOUD_OF: Partial<Record<z.infer<typeof engineType>, Cloud>> = {
  bedrock: 'aws',
  'bedrock-mantle': 'aws',
  vertex: 'google',
};

const engineFields = z.strictObject({
  type: engineType,
  model: z.string().min(1),
  baseUrl: z.url().optional(),
  /** The environment variable that holds this engine's key. Without it, no key is sent. */
  apiKeyEnv: z.string().min(1).optional(),
  workspaceId: z.string().optional(),
  region: z
    .string()
    .regex(/^[a-z\d-]+$/, 'must be the name of a region, such as us-east-1')
    .optional(),
  projectId: z.string().min(1).optional(),
  effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
  contextTokens: z.int().min(4096).optional(),
  maxOutputTokens: z.int().positive().optional(),
});
const engineSchema = engineFields
  .refine(({ type, region }) => !CLOUD_OF[type] === !region, {
    path: ['region'],
    message: 'an engine on Bedrock or Vertex needs this, and no other takes it',
  })
  .refine(({ type, projectId }) => (type === 'vertex') === Boolean(projectId), {
    path: ['projectId'],
    message: 'an engine on Vertex needs this, and no other takes it',
  });
export type EngineConfig = z.infer<typeof engineSchema>;

const webhookSchema = z
  .strictObject({
    url: z.url({ protocol: /^https?$/ }),
    secret: z
      .string()
      .regex(
        /^whsec_([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
        'must be "whsec_" and 24 or more random bytes in base64',
      )
      .optional(),
    format: z.enum(['json', 'slack', 'text']).default('json'),
  })
  .refine(
    ({ secret, format }) => secret || format !== 'json',
    'needs a `secret` to sign with, unless its format is slack or text',
  );

const count = z.int().positive();

const limitsSchema = z.strictObject({
  requestsPerMinute: count.default(60_000),
  eventStreams: count.default(1000),
  repositoryFiles: count.default(500_000),
  repositoryMegabytes: count.default(10_000),
  untrackedFileMegabytes: count.default(100),
  diffMegabytes: count.default(64),
  sessionDiskMegabytes: count.default(50_000),
  commandProcesses: count.default(4096),
  commandMemoryMegabytes: count.default(16_384),
  commandOutputMegabytes: count.default(2048),
});
export type Limits = z.infer<typeof limitsSchema>;

export const configSchema = z.strictObject({
  engines: z.record(z.string(), engineSchema).default({}),
  /** Further agents that Hubo may start, each of which speaks the Agent Client Protocol. Their names are engines too. */
  agents: z
    .record(z.string(), z.strictObject({ command: z.array(z.string()).min(1), login: z.string().min(1).optional() }))
    .default({}),
  /** The engine of each side when the request names none. */
  defaultEngines: z.strictObject({ author: z.string(), challenger: z.string() }).partial().default({}),
  /** By model name, in USD. */
  prices: z.record(z.string(), priceSchema).default({}),
  webhooks: z.array(webhookSchema).default([]),
  /** Folders and URL prefixes that sessions may use. Without it, any. */
  repositories: z.array(z.string().min(1)).optional(),
  sandbox: z
    .strictObject({
      /** Each is a name, `*.name` or an address, with or without `:port`. */
      allowedHosts: z
        .array(
          z
            .string()
            .regex(
              /^(?:(?:\*\.)?[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i,
              'Give a host such as example.com, *.example.com or example.com:8443, not a URL',
            ),
        )
        .default([]),
      /** Ports of this machine's loopback that commands may reach. A command has no right to open a lower one. */
      localPorts: z.array(z.int().min(1024).max(65_535)).max(100).default([]),
      /** macOS only: lets commands open ports, and with that reach every port on this machine's loopback. */
      allowLocalBinding: z.boolean().default(false),
    })
    .prefault({}),
  concurrency: z.strictObject({ sessions: count.default(100), commands: count.default(16) }).prefault({}),
  retention: z
    .strictObject({
      checkoutMinutes: z.number().nonnegative().default(10),
      waitingCheckoutMinutes: z.number().nonnegative().default(60),
      recordDays: z.number().positive().nullable().default(null),
    })
    .prefault({}),
  limits: limitsSchema.prefault({}),
});
export type Config = z.infer<typeof configSchema>;

/** The engine that the environment describes, unless `config.json` defines one of this name. */
export const DEFAULT_ENGINE = 'default';

/** The model of that engine, unless `HUBO_MODEL` names another. */
export const DEFAULT_MODEL = 'claude-opus-5-6';
