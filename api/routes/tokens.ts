// Named tokens. Only the holder of the service's own token makes and revokes them.
import { randomBytes } from 'node:crypto';
import type { onRequestAsyncHookHandler } from 'fastify';
import { z } from 'zod';
import { namedTokenSchema, tokenNameSchema } from '../../protocol/api/tokens.ts';
import type { Context } from '../../service/context.ts';
import { addToken, listTokens, removeToken } from '../../store/access/tokens.ts';
import { hashOf } from '../../store/claims.ts';
import { HttpProblem } from '../problems.ts';
import { type App, problems } from '../route.ts';

const named = z.strictObject({ name: tokenNameSchema });

export function tokenRoutes(app: App, { store: { db }, log }: Context): void {
  const onRequest: onRequestAsyncHookHandler = async ({ tokenHash, credential }) => {
    if (!tokenHash && !credential) return;
    throw new HttpProblem(403, 'operator_only', "Only the service's own token manages tokens. Send that one.");
  };

  const createSchema = {
    summary: 'Make a named token',
    description: 'Decisions and notes that are sent with it are recorded under its name. It is shown only this once.',
    body: named,
    response: { 201: z.object({ name: z.string(), token: z.string() }), ...problems },
  };
  app.post('/tokens', { schema: createSchema, onRequest }, async ({ body: { name } }, reply) => {
    const token = `hubo_${randomBytes(24).toString('hex')}`;
    if (!(await addToken(db, name, hashOf(token)))) {
      throw new HttpProblem(
        409,
        'token_exists',
        `There is a token named ${name}. Revoke it first, or pick another name.`,
      );
    }
    log.info({ name }, 'token created');
    return reply.code(201).send({ name, token });
  });

  const listSchema = {
    summary: 'List the named tokens',
    response: { 200: z.object({ items: z.array(namedTokenSchema) }), ...problems },
  };
  app.get('/tokens', { schema: listSchema, onRequest }, async () => ({ items: await listTokens(db) }));

  const revokeSchema = {
    summary: 'Revoke a named token, and every sign-in that was made with it',
    params: named,
    response: { 204: z.undefined(), ...problems },
  };
  app.delete('/tokens/:name', { schema: revokeSchema, onRequest }, async ({ params: { name } }, reply) => {
    if (!(await removeToken(db, name))) {
      throw new HttpProblem(404, 'token_not_found', `There is no token named ${name}. \`hubo token list\` shows them.`);
    }
    log.info({ name }, 'token revoked');
    return reply.code(204).send();
  });
}
