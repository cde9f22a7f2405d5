// Checks the engines and the repository of a request against the operator's config.json.

import type { Config } from '../protocol/api/config.ts';
import { engineKinds } from '../protocol/api/play.ts';
import { BadRequest } from '../protocol/api/spec.ts';
import type { Context } from '../service/context.ts';
import { isAllowedRepo } from '../service/settings/repositories.ts';
import { HttpProblem } from './problems.ts';

/** A request that would run under other settings than the operator has written is refused. */
export function reloadConfig({ settings }: Context): void {
  const mistake = settings.reload();
  if (!mistake) return;
  const detail = `${mistake} Sessions go on with the last good settings. Correct config.json, and send this again.`;
  throw new HttpProblem(422, 'invalid_config', detail);
}

export function requireKnownEngines(config: Config, chosen: Record<string, string | undefined>): void {
  const engines = engineKinds(config);
  for (const [side, name] of Object.entries(chosen)) {
    if (name === undefined || engines.has(name)) continue;
    throw new BadRequest(
      `engines.${side}`,
      `there is no engine "${name}". Built in or in config.json are: ${[...engines.keys()].join(', ')}.`,
    );
  }
}

export async function requireAllowedRepo(config: Config, repo: string): Promise<void> {
  if (await isAllowedRepo(config, repo)) return;
  throw new HttpProblem(
    403,
    'repo_not_allowed',
    'repo is outside the folders and URLs that `repositories` in config.json allows.',
  );
}
