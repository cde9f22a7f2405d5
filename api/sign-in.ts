// How a browser signs in without keeping the service's token: the token's holder asks for a code, a link carries it,
// and the page exchanges it for a credential. Both are stored, so they survive a restart and work on every API process.
import { createHmac, randomBytes } from 'node:crypto';
import { z } from 'zod';
import type { Context } from '../service/context.ts';
import { addSignIn, findSignIn, removeSignIn, type SignIn } from '../store/access/sign-ins.ts';
import { HttpProblem } from './problems.ts';
import { type App, problems } from './route.ts';

const CODE_MINUTES = 10;
export const CREDENTIAL_DAYS = 30;
const LIFETIME_MS = { code: CODE_MINUTES * 60_000, credential: CREDENTIAL_DAYS * 86_400_000 };
type Kind = keyof typeof LIFETIME_MS;

/** A code with a `binding` can be used only by a caller who gives the same binding. */
export function issueCode(context: Context, signIn: SignIn, binding = ''): Promise<string> {
  return issue(context, 'code', signIn, binding);
}

/** Exchanges a code for a credential. Undefined if the code is unknown, used or expired. */
export async function spendCode(context: Context, code: string, binding = ''): Promise<string | undefined> {
  const signIn = await removeSignIn(context.store.db, keyOf(context, 'code', code, binding));
  return signIn && issue(context, 'credential', signIn);
}

export function findCredential(context: Context, secret: string): Promise<SignIn | undefined> {
  return findSignIn(context.store.db, keyOf(context, 'credential', secret));
}

/** The one route that takes a code in place of a token. */
export function signInRoute(app: App, context: Context): void {
  const schema = {
    summary: 'Exchange a sign-in code for a browser credential',
    description: `The credential is a bearer token for ${CREDENTIAL_DAYS} days, or until the service's token changes.`,
    security: [],
    body: z.strictObject({ code: z.string() }),
    response: { 201: z.object({ credential: z.string() }), ...problems },
  };
  app.post('/sign-in', { schema }, async ({ body }, reply) => {
    const credential = await spendCode(context, body.code);
    if (!credential) {
      const detail = `A sign-in link works once, for ${CODE_MINUTES} minutes. \`hubo web\` prints a new one.`;
      throw new HttpProblem(401, 'sign_in_code_spent', `This link is used up. ${detail}`);
    }
    return reply.code(201).send({ credential });
  });
}

export function signedInRoutes(app: App, context: Context): void {
  const codeSchema = {
    summary: 'Get a code that signs a browser in',
    description: `Open /#/?code=<code> within ${CODE_MINUTES} minutes. It works once.`,
    response: { 201: z.object({ code: z.string() }), ...problems },
  };
  app.post('/sign-in/codes', { schema: codeSchema }, async ({ credential, tokenHash }, reply) => {
    // Otherwise a stolen credential could renew itself for ever, even after the user signed out.
    if (credential)
      throw new HttpProblem(403, 'token_needed', "A browser cannot ask for a code. Send the service's token.");
    return reply.code(201).send({ code: await issueCode(context, { tokenHash }) });
  });

  const outSchema = { summary: "End the caller's browser credential", response: { 204: z.undefined(), ...problems } };
  app.delete('/sign-in', { schema: outSchema }, async ({ credential }, reply) => {
    if (credential) await removeSignIn(context.store.db, keyOf(context, 'credential', credential));
    return reply.code(204).send();
  });
}

async function issue(context: Context, kind: Kind, signIn: SignIn, binding = ''): Promise<string> {
  // In hexadecimal, because a terminal may not count a final dash as part of a link.
  const secret = randomBytes(16).toString('hex');
  await addSignIn(context.store.db, keyOf(context, kind, secret, binding), LIFETIME_MS[kind], signIn);
  return secret;
}

/** The service's token is part of the key, so changing the token invalidates every code and credential. */
function keyOf({ token }: Context, kind: Kind, secret: string, binding = ''): string {
  return createHmac('sha256', secret).update(`${kind} ${token} ${binding}`).digest('hex');
}
