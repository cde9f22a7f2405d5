// Which folders and URLs the operator lets sessions use.
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Config } from '../../protocol/api/config.ts';

export async function isAllowedRepo({ repositories }: Config, repo: string): Promise<boolean> {
  if (!repositories) return true;
  const place = await canonical(repo);
  for (const allowed of repositories) {
    const prefix = await canonical(allowed);
    if (place && prefix && `${place}/`.startsWith(/[/:]$/.test(prefix) ? prefix : `${prefix}/`)) return true;
  }
  return false;
}

/** With links and `..` resolved, and without credentials. Undefined if it is too odd to be compared. */
async function canonical(repo: string): Promise<string | undefined> {
  if (repo.startsWith('/')) return realpath(repo).catch(() => resolve(repo));
  // git and the server may read these otherwise than a URL parser does.
  if (/(^|[/:])\.\.($|\/)|%2[ef]|%5c|[\\?#\s]/i.test(repo)) return undefined;
  // For ssh, git takes whatever stands in brackets for the host, anywhere in the URL.
  if (/[[\]]|%5[bd]/i.test(repo.replace(/^\w+:\/\/(\w+@)?\[[\da-f:]+\]/i, ''))) return undefined;
  if (!URL.canParse(repo)) return repo;
  const url = new URL(repo);
  if (url.protocol === 'file:') return url.host ? undefined : canonical(fileURLToPath(url));
  return `${url.protocol}//${url.host}${url.pathname}`;
}
