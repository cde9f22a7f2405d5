import { signInLink } from '../protocol/api/sign-in-link.ts';
import { openContext } from '../service/context.ts';
import { sparingDescriptors } from '../service/descriptors.ts';
import { requireRepositoriesIfExposed } from '../service/settings/config.ts';
import type { Environment } from '../service/settings/environment.ts';

export async function startApi(
  environment: Environment,
): Promise<{ stop(): Promise<void>; signInUrl(): Promise<string> }> {
  const context = await openContext(environment);
  const { host, port, url } = environment;
  try {
    requireRepositoriesIfExposed(environment, context.config);
    // Loaded late, so that in one process with the worker it does not hold up the start of Temporal.
    const app = await (await import('./app.ts')).buildApp(context);
    sparingDescriptors(app.server, 1);
    await app.listen({ host, port });
    return {
      signInUrl: async () =>
        signInLink(url, await (await import('./sign-in.ts')).issueCode(context, { tokenHash: null })),
      async stop() {
        await app.close();
        await context.release();
      },
    };
  } catch (error) {
    await context.release();
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${port} is in use. Stop what is using it, or set HUBO_PORT to another.`);
  }
}
