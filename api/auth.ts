import { createHash, timingSafeEqual } from 'node:crypto';
import type { onRequestAsyncHookHandler } from 'fastify';
import type { Context } from '../service/context.ts';
import { HttpProblem } from './problems.ts';
import type { App } from './route.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** The name under which this caller's decisions and notes are recorded. */
    caller: string;
  }
}

export function requireToken(app: App, { token }: Context): onRequestAsyncHookHandler {
  const expected = digest(token);
  app.decorateRequest('caller', '');
  return async (request, reply) => {
    const given = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (given && timingSafeEqual(digest(given), expected)) {
      request.caller = 'user';
      return;
    }
    reply.header('www-authenticate', 'Bearer');
    const cause = given ? 'The token is wrong.' : 'There is no token.';
    const remedy = 'Send "Authorization: Bearer <token>", with HUBO_TOKEN or else the file "token" in Hubo\'s home.';
    throw new HttpProblem(401, 'unauthorized', `${cause} ${remedy}`);
  };
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
