// Anyone may register a client, so nothing is stored for it: a client's id is its redirect addresses.
import type { OAuthRegisteredClientsStore } from '@modelcontextprotocol/sdk/server/auth/clients.js';
import { InvalidClientMetadataError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthClientInformationFull } from '@modelcontextprotocol/sdk/shared/auth.js';

/** ChatGPT's callbacks, and programs on the user's own machine. Neither a code nor the user is sent anywhere else. */
const REDIRECTS = [
  /^https:\/\/chatgpt\.com\/(connector_platform_oauth_redirect|connector\/oauth\/[\w-]+)$/,
  /^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?\/[\w/-]*$/,
];

export const clientsStore: OAuthRegisteredClientsStore = {
  getClient: (id) => clientOf(Buffer.from(id, 'base64url').toString().split(' ')),
  registerClient({ redirect_uris }) {
    const client = clientOf(redirect_uris);
    if (client) return client;
    throw new InvalidClientMetadataError("Each of redirect_uris must be ChatGPT's callback, or on http://127.0.0.1.");
  },
};

function clientOf(redirects: string[]): OAuthClientInformationFull | undefined {
  const isAllowed = (redirect: string): boolean =>
    URL.canParse(redirect) && REDIRECTS.some((allowed) => allowed.test(redirect));
  if (!redirects.length || !redirects.every(isAllowed)) return undefined;
  return {
    client_id: Buffer.from(redirects.join(' ')).toString('base64url'),
    redirect_uris: redirects,
    token_endpoint_auth_method: 'none',
    grant_types: ['authorization_code'],
    response_types: ['code'],
  };
}
