// Claude on Google's Vertex AI.
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { GoogleAuth, PassThroughClient } from 'google-auth-library';
import type { Api, Endpoint } from '../api.ts';
import { anthropicOptions } from './client.ts';
import { messagesApi } from './messages.ts';

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

export async function connect(endpoint: Endpoint): Promise<Api> {
  const { region, projectId, key } = endpoint;
  const options = { ...(await anthropicOptions(endpoint)), region, projectId };
  const signIn = (): Api => {
    const auth = key
      ? { authClient: new PassThroughClient() }
      : { googleAuth: new GoogleAuth({ scopes: SCOPE, projectId }) };
    return messagesApi(new AnthropicVertex({ ...options, ...auth }), endpoint);
  };
  let api: Api | undefined;
  return (request) => {
    api ??= signIn();
    return api(request).catch((error) => {
      // A client keeps the credentials that it first found, or its failure to find any. The user may sign in again.
      api = undefined;
      throw error;
    });
  };
}
