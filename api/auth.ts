import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyRequest, onRequestAsyncHookHandler } from 'fastify';
import { OPERATOR } from '../protocol/api/operator.ts';
import type { Context } from '../service/context.ts';
import { nameOfToken } from '../store/access/tokens.ts';
import { hashOf } from '../store/claims.ts';
import { HttpProblem } from './problems.ts';
import type { App } from './route.ts';
import { findCredential } from './sign-in.ts';

interface Identity {
  /** The name under which this caller's decisions and notes are recorded. */
  caller: string;
  /** The hash of the named token that the caller sent or signed in with. It is null for the service's own token. */
  tokenHash: string | null;
}

declare module 'fastify' {
  interface FastifyRequest extends Identity {
    /** The browser credential that was sent in place of the token, if one was. */
    credential: string | null;
  }
}

export function requireToken(app: App, context: Context): onRequestAsyncHookHandler {
  app.decorateRequest('caller', '');
  app.decorateRequest('tokenHash', null);
  app.decorateRequest('credential', null);
  return async (request, reply) => {
    const given = bearerOf(request);
    const known = given && ((await identifyToken(context, given)) ?? (await signedIn(context, given)));
    if (known) return void Object.assign(request, known);
    reply.header('www-authenticate', 'Bearer');
    const cause = given ? 'The token is wrong, or has been revoked.' : 'There is no token.';
    const remedy = 'Send "Authorization: Bearer <token>", with HUBO_TOKEN or else the file "token" in Hubo\'s home.';
    throw new HttpProblem(401, 'unauthorized', `${cause} ${remedy}`);
  };
}

export function bearerOf({ headers }: FastifyRequest): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1];
}

/** Who holds this token, which may be the service's own or a named one. Undefined if it is neither. */
export function identifyToken(context: Context, token: string): Promise<Identity | undefined> {
  return identifyTokenHash(context, timingSafeEqual(digest(token), digest(context.token)) ? null : hashOf(token));
}

/** Undefined once that token has been revoked. */
export async function identifyTokenHash({ store }: Context, tokenHash: string | null): Promise<Identity | undefined> {
  const caller = tokenHash ? await nameOfToken(store.db, tokenHash) : OPERATOR;
  return caller ? { caller, tokenHash } : undefined;
}

async function signedIn(
  context: Context,
  credential: string,
): Promise<(Identity & { credential: string }) | undefined> {
  const signIn = await findCredential(context, credential);
  const holder = signIn && (await identifyTokenHash(context, signIn.tokenHash));
  return holder && { ...holder, credential };
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
