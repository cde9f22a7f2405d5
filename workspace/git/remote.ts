// Repositories at a URL, reached with the operator's own git credentials and never with a prompt.
import { unescape as unescapeUrl } from 'node:querystring';
import { isUrl } from '../../protocol/api/request.ts';
import { CannotBegin } from '../../service/errors.ts';
import { complaintOf, openRepository, orNull, type Repository, resolveRevision, usersGit } from './repository.ts';
import { MEGABYTE } from './system/disk.ts';
import { type Launch, ProgramFailed } from './system/launcher.ts';
import { megabytesIn } from './system/limits.ts';

const SIZE_CHECK_MS = 1000;

interface CloneOptions {
  url: string;
  folder: string;
  /** The revisions that will be asked for. With none, only the default branch and its tags are fetched. */
  revisions: string[];
  maxMegabytes: number;
  signal: AbortSignal;
}

/** Makes a bare clone, which the caller removes. Throws `CannotBegin`. */
export async function cloneRepository({
  url,
  folder,
  revisions,
  maxMegabytes,
  signal,
}: CloneOptions): Promise<Repository> {
  const oversized = new AbortController();
  const watch = setInterval(async () => {
    if ((await megabytesIn(folder).catch(() => 0)) <= maxMegabytes) return;
    oversized.abort(new CannotBegin({ kind: 'clone_too_large', url: publicUrl(url), maxMegabytes }));
  }, SIZE_CHECK_MS);
  const options = { signal: AbortSignal.any([signal, oversized.signal]), maxBytes: MEGABYTE };
  try {
    const scope = revisions.length ? [] : ['--single-branch'];
    await remoteGit(url, ['clone', '--bare', '--quiet', '--template=', ...scope, '--', url, folder], options).catch(
      (error) => {
        throw new CannotBegin({ kind: 'clone_failed', url: publicUrl(url), complaint: complaintOf(error) });
      },
    );
    const clone = await openRepository(folder, signal);
    // A clone leaves out what no branch or tag leads to, such as a pull request.
    for (const revision of revisions.filter((name) => /^(refs\/[\w./-]+|[0-9a-f]{40,64})$/.test(name))) {
      if (await resolveRevision(clone, revision)) continue;
      const refspec = revision.startsWith('refs/') ? `${revision}:${revision}` : revision;
      await remoteGit(url, ['fetch', '--quiet', '--', url, refspec], { ...options, cwd: folder }).catch(orNull);
    }
    return clone;
  } finally {
    clearInterval(watch);
  }
}

/** Runs a git command that talks to `url`. Its errors hold none of the URL's secrets. */
export async function remoteGit(url: string, args: string[], options: Launch): Promise<Buffer> {
  const secrets = secretsOf(url);
  const settings = [
    'http.lowSpeedLimit=1',
    'http.lowSpeedTime=60',
    // A helper would save a token that came with one request, and offer it for every later one.
    ...(URL.parse(url)?.password ? ['credential.helper='] : []),
  ];
  try {
    const env = { ...options.env, GIT_ALLOW_PROTOCOL: 'file:https:ssh' };
    return await usersGit([...settings.flatMap((setting) => ['-c', setting]), ...args], { ...options, env });
  } catch (error) {
    if (!(error instanceof ProgramFailed)) throw error;
    const said = error.stderr.replaceAll(url, () => publicUrl(url)).replace(/(https:\/\/)[^\s/]*@/g, '$1');
    const scrubbed = secrets.reduce((text, secret) => text.replaceAll(secret, '[REDACTED: credential]'), said);
    throw new ProgramFailed('git', error.exitCode, scrubbed);
  }
}

/** The folder that a path or a `file` URL names, or null for another URL. */
export function localPath(location: string): string | null {
  if (!isUrl(location)) return location;
  return location.startsWith('file://') ? unescapeUrl(location.replace(/^file:\/\/[^/]*/, '')) : null;
}

/** The URL without its credentials. The user name of an ssh URL is not a credential, and is kept. */
export function publicUrl(url: string): string {
  return url
    .replace(/^(https:\/\/)[^/]*@/, '$1')
    .replace(/^(https:\/\/[^?#]*).*/s, '$1')
    .replace(/^(ssh:\/\/[^/:@]*):[^/]*@/, '$1@');
}

function secretsOf(url: string): string[] {
  const parsed = URL.parse(url);
  if (!parsed) return [];
  const credential = parsed.password || (parsed.protocol === 'https:' ? parsed.username : '');
  return [credential, unescapeUrl(credential), parsed.search.slice(1)].filter(Boolean);
}

/** Resolves a submodule's URL as git does: one that begins with a dot is relative to its parent's. */
export function submoduleUrl(parentUrl: string, url: string): string {
  if (!/^\.\.?\//.test(url)) return url.startsWith('/') ? `file://${url}` : url;
  return url.split('/').reduce(
    (resolved, step) => {
      if (step === '..') return resolved.replace(/\/[^/:]*$|(?<=:)[^/:]*$/, '');
      return step === '.' ? resolved : `${resolved}${resolved.endsWith(':') ? '' : '/'}${step}`;
    },
    parentUrl.replace(/\/+$/, ''),
  );
}
