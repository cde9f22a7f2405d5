// OAuth 2.1 for MCP hosts that cannot be given a token, such as ChatGPT. Hubo is its own authorization server.
import type { RequestListener } from 'node:http';
import type { onRequestAsyncHookHandler } from 'fastify';
import type { Context } from '../../service/context.ts';
import type { Environment } from '../../service/settings/environment.ts';
import type { App } from '../route.ts';

const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';

export function oauthRoutes(app: App, context: Context): void {
  const { url } = context.environment;
  const schema = { hide: true };

  for (const path of [RESOURCE_METADATA, `${RESOURCE_METADATA}/mcp`]) {
    app.get(path, { schema }, async () => ({
      resource: `${url}/mcp`,
      resource_name: 'Hubo',
      authorization_servers: [url],
    }));
  }
  app.get('/.well-known/oauth-authorization-server', { schema }, async () => ({
    issuer: url,
    registration_endpoint: `${url}/oauth/register`,
    authorization_endpoint: `${url}/oauth/authorize`,
    token_endpoint: `${url}/oauth/token`,
    response_types_supported: ['code'],
    grant_types_supported: ['authorization_code'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['none'],
  }));

  // The SDK's handlers read the body themselves, so they take over before Fastify would.
  let endpoints: Promise<RequestListener> | undefined;
  const onRequest: onRequestAsyncHookHandler = async (request, reply) => {
    endpoints ??= import('./endpoints.ts').then(({ createEndpoints }) => createEndpoints(context));
    (await endpoints)(request.raw, reply.hijack().raw);
  };
  for (const name of ['register', 'authorize', 'token']) {
    app.route({ method: ['GET', 'POST'], url: `/oauth/${name}`, schema, onRequest, handler: () => {} });
  }
}

export function resourceMetadataUrl({ url }: Environment): string {
  return `${url}${RESOURCE_METADATA}/mcp`;
}
