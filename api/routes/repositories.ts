// Helps a form to name a repository. Starting a session needs neither route.
import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { z } from 'zod';
import { isUrl, requestSchema, text } from '../../protocol/api/request.ts';
import { BadRequest } from '../../protocol/api/spec.ts';
import type { Context } from '../../service/context.ts';
import { recentRepositories } from '../../store/listings.ts';
import { reloadConfig, requireAllowedRepo } from '../permissions.ts';
import { type App, problems } from '../route.ts';

export function repositoryRoutes(app: App, context: Context): void {
  const recent = {
    summary: 'The repositories of the latest sessions, the latest first',
    response: { 200: z.object({ items: z.array(z.string()) }), ...problems },
  };
  app.get('/repositories', { schema: recent }, async () => ({ items: await recentRepositories(context.store.db) }));

  const lookUp = {
    summary: 'Turn a repository as someone typed it into the `repo` of a request',
    description: '`~` is the home of the user who runs the service. A folder that is not there is refused.',
    body: z.strictObject({ repo: text }),
    response: { 200: z.object({ repo: z.string() }), ...problems },
  };
  app.post('/repositories/lookup', { schema: lookUp }, async ({ body }) => {
    const repo = body.repo.replace(/^~(?=\/|$)/, () => homedir());
    if (!requestSchema.shape.repo.safeParse(repo).success)
      throw new BadRequest('repo', 'must begin with / or ~/, or be a file, https or ssh URL.');
    reloadConfig(context);
    await requireAllowedRepo(context.config, repo);
    // In a cluster, the workers may see folders that this process does not.
    if (isUrl(repo) || context.store.isShared || (await stat(repo).catch(() => undefined))) return { repo };
    throw new BadRequest('repo', `there is no folder ${repo} on the machine where Hubo runs.`);
  });
}
