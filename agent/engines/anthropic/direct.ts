// Anthropic's own API, and the servers that speak it.
import Anthropic from '@anthropic-ai/sdk';
import type { Api, Endpoint } from '../api.ts';
import { anthropicOptions } from './client.ts';
import { messagesApi } from './messages.ts';

export async function connect(endpoint: Endpoint): Promise<Api> {
  return messagesApi(new Anthropic({ ...(await anthropicOptions(endpoint)), apiKey: 'never sent' }), endpoint);
}
