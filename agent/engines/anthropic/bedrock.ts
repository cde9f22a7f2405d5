// Claude on Amazon Bedrock, through either of its two endpoints.
import { AnthropicBedrock, AnthropicBedrockMantle } from '@anthropic-ai/bedrock-sdk';
import { fetchAnywhere } from '../../../service/outbound.ts';
import type { Api, Endpoint } from '../api.ts';
import { anthropicOptions } from './client.ts';
import { messagesApi } from './messages.ts';

export async function connect(endpoint: Endpoint): Promise<Api> {
  // The SDK reaches STS and single sign-on only with the global `fetch`, which knows no proxy.
  globalThis.fetch = fetchAnywhere;
  // With no key, it signs each request with the credentials that AWS's own tools would use.
  const options = { ...(await anthropicOptions(endpoint)), awsRegion: endpoint.region, apiKey: endpoint.key ?? null };
  const client = endpoint.type === 'bedrock' ? new AnthropicBedrock(options) : new AnthropicBedrockMantle(options);
  return messagesApi(client, endpoint);
}
