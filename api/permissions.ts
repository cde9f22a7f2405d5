// What a request may name is the operator's to say.
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BadRequest } from '../protocol/commission.ts';
import type { Config } from '../protocol/config.ts';
import { HttpProblem } from './problems.ts';

export function requireKnownEngines({ engines }: Config, chosen: Record<string, string | undefined>): void {
  for (const [side, name] of Object.entries(chosen)) {
    if (name === undefined || Object.hasOwn(engines, name)) continue;
    throw new BadRequest(
      `engines.${side}: there is no engine "${name}". config.json has: ${Object.keys(engines).join(', ')}.`,
    );
  }
}

export async function requireAllowedRepo({ repositories }: Config, repo: string): Promise<void> {
  if (!repositories) return;
  const place = await canonical(repo);
  for (const allowed of repositories) {
    const prefix = await canonical(allowed);
    if (place && prefix && `${place}/`.startsWith(/[/:]$/.test(prefix) ? prefix : `${prefix}/`)) return;
  }
  throw new HttpProblem(
    403,
    'repo_not_allowed',
    'repo is outside the folders and URLs that `repositories` in config.json allows.',
  );
}

/** With links and `..` resolved, and without credentials. Undefined if it is too odd to be compared. */
async function canonical(repo: string): Promise<string | undefined> {
  if (repo.startsWith('/')) return realpath(repo).catch(() => resolve(repo));
  // git and the server may read these otherwise than a URL parser does.
  if (/(^|[/:])\.\.($|\/)|%2[ef]|%5c|[\\?#\s]/i.test(repo)) return undefined;
  if (!URL.canParse(repo)) return repo;
  const url = new URL(repo);
  if (url.protocol === 'file:') return url.host ? undefined : canonical(fileURLToPath(url));
  return `${url.protocol}//${url.host}${url.pathname}`;
}
