// The authorization code flow, on the SDK's handlers. It ends in the credential that a signed-in browser has.
import { createHash } from 'node:crypto';
import type { RequestListener } from 'node:http';
import {
  InvalidGrantError,
  InvalidRequestError,
  InvalidTargetError,
  UnsupportedGrantTypeError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { authorizationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/authorize.js';
import { clientRegistrationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/register.js';
import { tokenHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/token.js';
import type { OAuthServerProvider } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import { checkResourceAllowed } from '@modelcontextprotocol/sdk/shared/auth-utils.js';
import express, { type ErrorRequestHandler } from 'express';
import type { Context } from '../../service/context.ts';
import { identifyToken } from '../auth.ts';
import { CREDENTIAL_DAYS, issueCode, spendCode } from '../sign-in.ts';
import { clientsStore } from './clients.ts';
import { sendConsentPage } from './consent.ts';

export function createEndpoints(context: Context): RequestListener {
  const provider = createProvider(context);
  // Behind a proxy all callers share an address, so a limit would let a stranger lock the user out.
  const rateLimit = false;
  return express()
    .disable('x-powered-by')
    .use('/oauth/register', clientRegistrationHandler({ clientsStore, rateLimit }))
    .use('/oauth/authorize', authorizationHandler({ provider, rateLimit }))
    .use('/oauth/token', tokenHandler({ provider, rateLimit }))
    .use(refuseBody);
}

/** The handlers answer every other error. Express's own answer would log the body, which may hold the token. */
const refuseBody: ErrorRequestHandler = (_error, _request, response, _next) => {
  response.status(400).json(new InvalidRequestError('The body is malformed, or over 100 KB.').toResponseObject());
};

function createProvider(context: Context): OAuthServerProvider {
  const { url } = context.environment;
  const requireOwnResource = (resource?: URL): void => {
    if (!resource || checkResourceAllowed({ requestedResource: resource, configuredResource: url })) return;
    throw new InvalidTargetError(`Hubo grants access only to ${url}/mcp. If that is wrong, correct HUBO_URL.`);
  };
  const unsupported = async (): Promise<never> => {
    throw new UnsupportedGrantTypeError('Hubo has only the authorization code grant. Authorize again.');
  };

  return {
    clientsStore,

    async authorize(client, { codeChallenge, redirectUri, resource, state }, response) {
      requireOwnResource(resource);
      const given = response.req.body?.token;
      const holder = typeof given === 'string' && (await identifyToken(context, given.trim()));
      if (!holder) return sendConsentPage(response, redirectUri);
      const back = new URL(redirectUri);
      back.searchParams.set(
        'code',
        await issueCode(context, holder, bindingOf(client.client_id, redirectUri, codeChallenge)),
      );
      if (state !== undefined) back.searchParams.set('state', state);
      response.redirect(303, back.href);
    },

    // PKCE is checked by the binding: with another verifier the code is not found.
    skipLocalPkceValidation: true,
    async exchangeAuthorizationCode(client, code, verifier = '', redirectUri = client.redirect_uris[0], resource) {
      requireOwnResource(resource);
      const challenge = createHash('sha256').update(verifier).digest('base64url');
      const credential = await spendCode(context, code, bindingOf(client.client_id, redirectUri, challenge));
      if (!credential) throw new InvalidGrantError("The code is used up, or is not this client's. Authorize again.");
      return { access_token: credential, token_type: 'Bearer', expires_in: CREDENTIAL_DAYS * 86_400 };
    },

    // If a credential could renew itself, a stolen one would never expire.
    exchangeRefreshToken: unsupported,
    // The handlers in use call neither.
    challengeForAuthorizationCode: unsupported,
    verifyAccessToken: unsupported,
  };
}

function bindingOf(clientId: string, redirectUri: string | undefined, challenge: string): string {
  return JSON.stringify([clientId, redirectUri, challenge]);
}
