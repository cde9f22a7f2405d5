import { createHash, timingSafeEqual } from 'node:crypto';
import type { onRequestAsyncHookHandler } from 'fastify';
import type { Context } from '../service/context.ts';
import { HttpProblem } from './problems.ts';
import type { App } from './route.ts';
import { isCredential } from './sign-in.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** The name under which this caller's decisions and notes are recorded. */
    caller: string;
    /** The browser credential that was sent in place of the token, if one was. */
    credential: string | null;
  }
}

export function requireToken(app: App, context: Context): onRequestAsyncHookHandler {
  app.decorateRequest('caller', '');
  app.decorateRequest('credential', null);
  return async (request, reply) => {
    const given = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const hasToken = given && isToken(context, given);
    if (hasToken || (given && (await isCredential(context, given)))) {
      request.caller = 'user';
      request.credential = hasToken ? null : given;
      return;
    }
    reply.header('www-authenticate', 'Bearer');
    const cause = given ? 'The token is wrong.' : 'There is no token.';
    const remedy = 'Send "Authorization: Bearer <token>", with HUBO_TOKEN or else the file "token" in Hubo\'s home.';
    throw new HttpProblem(401, 'unauthorized', `${cause} ${remedy}`);
  };
}

export function isToken({ token }: Context, given: string): boolean {
  return timingSafeEqual(digest(given), digest(token));
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
