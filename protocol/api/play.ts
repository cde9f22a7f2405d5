// What an agent from outside and Hubo say to each other, and which engines are played that way.
import { z } from 'zod';
import type { Config } from './config.ts';

/** The engine of a side that waits for an agent to join it. */
export const EXTERNAL = 'external';

/** The agents that Hubo knows how to start. Each name is also that of its program. */
export const KNOWN_AGENTS = ['claude', 'codex', 'copilot', 'gemini', 'opencode'] as const;
export type KnownAgent = (typeof KNOWN_AGENTS)[number];

const MAX_CALLS = 100;

export const sideSchema = z.enum(['author', 'challenger']);

export const joinSchema = z.strictObject({
  side: sideSchema,
  playsBoth: z.boolean().optional().describe('One agent plays both sides. The result then says so.'),
});
export type Join = z.infer<typeof joinSchema>;

// A model's API may be sent these calls later, if the engines are amended, and takes no other names or inputs.
const callSchema = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, "must be a tool's name"),
  input: z.looseObject({}).optional(),
});
export type PlayedCall = z.infer<typeof callSchema>;

export const playSchema = z.strictObject({
  step: z.int().nonnegative().optional(),
  calls: z.array(callSchema).max(MAX_CALLS).optional(),
});
export type Play = z.infer<typeof playSchema>;

export const playAnswerSchema = z.object({
  state: z.enum(['move', 'busy', 'idle', 'ended']),
  step: z.int(),
  text: z.string(),
  images: z
    .array(z.object({ mediaType: z.string(), base64: z.string() }))
    .optional()
    .describe('The pictures that belong to `text`, in order.'),
  playsBoth: z.literal(true).optional().describe('The agent has joined as one that plays both sides.'),
});
export type PlayAnswer = z.infer<typeof playAnswerSchema>;

export const enginesSchema = z.object({
  items: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(['model', 'external', 'started']),
      lacksKey: z.boolean().describe('It is known to have no API key. In a cluster only the workers can tell.'),
    }),
  ),
  defaults: z.record(sideSchema, z.string()),
});
export type Engines = z.infer<typeof enginesSchema>;
export type EngineKind = Engines['items'][number]['kind'];

/** By name. An engine of `config.json` takes the place of a built-in one. */
export function engineKinds({ engines, agents }: Pick<Config, 'engines' | 'agents'>): Map<string, EngineKind> {
  return new Map<string, EngineKind>([
    ...[...KNOWN_AGENTS, ...Object.keys(agents)].map((name) => [name, 'started'] as const),
    [EXTERNAL, 'external'],
    ...Object.keys(engines).map((name) => [name, 'model'] as const),
  ]);
}
