import { createRequire } from 'node:module';
import swagger from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import type { App } from './route.ts';
import { REFERENCE_POLICY } from './web.ts';

/** Call this before adding the routes, because it collects their schemas. */
export async function registerOpenApi(app: App): Promise<void> {
  const { version, description } = createRequire(import.meta.url)('hubo/package.json');
  await app.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Hubo', version, description },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
  });
  await app.register(swaggerUi, { routePrefix: '/docs', staticCSP: REFERENCE_POLICY });
  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());
}
