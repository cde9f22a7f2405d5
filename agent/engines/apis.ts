// The types of engine. Each SDK takes a noticeable time to load, so only those that config.json names are loaded.
import type { EngineConfig } from '../../protocol/api/config.ts';
import type { Api, Endpoint } from './api.ts';

interface ApiType {
  /** The vendor's own address. */
  baseUrl(region: string | undefined): string;
  /** For a model whose context size is not known. */
  contextTokens: number;
  load(): Promise<{ connect(endpoint: Endpoint): Promise<Api> }>;
}

const CLAUDE = { contextTokens: 200_000 };
const OPENAI = { contextTokens: 128_000, baseUrl: () => 'https://api.openai.com/v1' };

export const APIS: Record<EngineConfig['type'], ApiType> = {
  anthropic: { ...CLAUDE, baseUrl: () => 'https://api.anthropic.com', load: () => import('./anthropic/direct.ts') },
  bedrock: {
    ...CLAUDE,
    baseUrl: (region) => `https://bedrock-runtime.${region}.amazonaws.com`,
    load: () => import('./anthropic/bedrock.ts'),
  },
  'bedrock-mantle': {
    ...CLAUDE,
    baseUrl: (region) => `https://bedrock-mantle.${region}.api.aws/anthropic`,
    load: () => import('./anthropic/bedrock.ts'),
  },
  vertex: {
    ...CLAUDE,
    baseUrl: (region) => `https://${vertexHost(region)}.googleapis.com/v1`,
    load: () => import('./anthropic/vertex.ts'),
  },
  openai: { ...OPENAI, load: () => import('./openai/chat.ts') },
  'openai-responses': { ...OPENAI, load: () => import('./openai/responses.ts') },
};

function vertexHost(region: string | undefined): string {
  if (region === 'global') return 'aiplatform';
  return region === 'us' || region === 'eu' ? `aiplatform.${region}.rep` : `${region}-aiplatform`;
}
