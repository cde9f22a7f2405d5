// The HTTP API. It reads the store and tells Temporal; it never runs git or a model.

import { maxHeaderSize } from 'node:http';
import rateLimit from '@fastify/rate-limit';
import Fastify from 'fastify';
import { serializerCompiler, validatorCompiler } from 'fastify-type-provider-zod';
import type { Context } from '../service/context.ts';
import { requireToken } from './auth.ts';
import { mcpRoute } from './mcp.ts';
import { oauthRoutes } from './oauth/routes.ts';
import { registerOpenApi } from './openapi.ts';
import { answerWithProblems, HttpProblem, MAX_BODY_BYTES, sendProblem } from './problems.ts';
import type { App } from './route.ts';
import { actionRoutes } from './routes/actions.ts';
import { backgroundRoutes } from './routes/background.ts';
import { createRoute } from './routes/create.ts';
import { eventRoutes } from './routes/events.ts';
import { findingRoutes } from './routes/findings.ts';
import { healthRoutes, metricsRoute } from './routes/health.ts';
import { agentRoutes, playRoute, requireKey } from './routes/play.ts';
import { readRoutes } from './routes/read.ts';
import { repositoryRoutes } from './routes/repositories.ts';
import { tokenRoutes } from './routes/tokens.ts';
import { signedInRoutes, signInRoute } from './sign-in.ts';
import { registerWeb } from './web.ts';

export async function buildApp(context: Context): Promise<App> {
  const app: App = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: maxHeaderSize },
    frameworkErrors: (error, _, reply) => sendProblem(reply, new HttpProblem(400, 'invalid_request', error.message)),
  }).withTypeProvider();
  app.setValidatorCompiler(validatorCompiler);
  app.setSerializerCompiler(serializerCompiler);
  acceptJson(app);
  answerWithProblems(app, context);

  await registerWeb(app, context.environment);
  await registerOpenApi(app);
  await app.register(rateLimit, { global: false });
  healthRoutes(app, context);
  signInRoute(app, context);
  oauthRoutes(app, context);
  await app.register(async (guarded: App) => {
    guarded.addHook('onRequest', requireToken(guarded, context));
    guarded.addHook('onRequest', limitRate(guarded, context));
    for (const routes of [
      createRoute,
      readRoutes,
      backgroundRoutes,
      repositoryRoutes,
      eventRoutes,
      actionRoutes,
      agentRoutes,
      findingRoutes,
      signedInRoutes,
      tokenRoutes,
      mcpRoute,
      metricsRoute,
    ]) {
      routes(guarded, context);
    }
  });
  await app.register(async (played: App) => {
    played.addHook('onRequest', requireKey(played, context));
    played.addHook('onRequest', limitRate(played, context));
    playRoute(played, context);
  });
  return app;
}

/** Parses every body as JSON, because `curl -d` sends the wrong content type. A cancel or an apply may have no body. */
function acceptJson(app: App): void {
  const parse = app.getDefaultJsonParser('error', 'error');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'string' }, (request, body: string, done) => {
    if (body.trim() === '') done(null, undefined);
    else parse(request, body, (error, value) => done(error && syntaxProblem(body), value));
  });
}

function syntaxProblem(body: string): HttpProblem {
  let cause = 'it holds a key that is not allowed';
  try {
    JSON.parse(body.replace(/^\ufeff/, ''));
  } catch (error) {
    cause = (error as Error).message;
  }
  return new HttpProblem(400, 'invalid_json', `The body is not valid JSON: ${cause}`);
}

/** Counts per caller, after the token check, so that someone without a token cannot use up anyone's requests. */
function limitRate(app: App, { config }: Context): ReturnType<App['rateLimit']> {
  return app.rateLimit({
    max: () => config.limits.requestsPerMinute,
    timeWindow: '1 minute',
    keyGenerator: (request) => request.caller,
    errorResponseBuilder: (_, { after, max }) =>
      new HttpProblem(
        429,
        'too_many_requests',
        `Over ${max} requests in a minute (limits.requestsPerMinute). Try again in ${after}.`,
      ),
  });
}
