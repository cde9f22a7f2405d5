// The files of a commit, with those of its submodules included as plain files.

import { join } from 'node:path';
import type { Limits } from '../../protocol/api/config.ts';
import type { RawPath } from '../../protocol/repository/git.ts';
import { CannotBegin } from '../../service/errors.ts';
import type { GitStore } from '../git/git-store.ts';
import { copyObjects, unreadable } from '../git/history.ts';
import { toPathList, toText } from '../git/paths.ts';
import { cloneRepository, publicUrl, remoteGit, submoduleUrl } from '../git/remote.ts';
import { orNull, type Repository, readConfig, repositoryAt, resolveRevision } from '../git/repository.ts';
import { excessOf } from '../git/system/limits.ts';
import { type Edit, editTree, examineTree, parseTree, removals, SUBMODULE, type TreeFile } from '../git/trees.ts';

/** What is needed to import a repository into a session's store. */
export interface ImportContext {
  store: GitStore;
  repository: Repository;
  /** If the repository is a clone that was just made, where from. */
  url?: string;
  limits: Limits;
  /** Whether the operator lets sessions read this URL. */
  mayUse(url: string): Promise<boolean>;
  /** Hubo's home. */
  home: string;
  signal: AbortSignal;
}

export interface CommittedTree {
  tree: string;
  submodules: RawPath[];
  /** The submodules whose files were not available. */
  absent: RawPath[];
}

const MAX_SUBMODULE_DEPTH = 8;

/** The commit's own objects must be in the store already. */
export async function committedTree(importContext: ImportContext, commit: string): Promise<CommittedTree> {
  const { store } = importContext;
  const [tree, listing] = await Promise.all([
    store.line(['rev-parse', `${commit}^{tree}`]),
    store.git(['ls-tree', '-r', '-z', commit]),
  ]);
  const links = parseTree(listing).filter(({ mode }) => mode === SUBMODULE);
  const submodules = links.map(({ path }) => path);
  const { files, absent } = await filesOfSubmodules(importContext, commit, links, 1);
  return { tree: await editTree(store, tree, [...removals(submodules), ...files]), submodules, absent };
}

async function filesOfSubmodules(importContext: ImportContext, commit: string, links: TreeFile[], depth: number) {
  const found = { files: [] as Edit[], absent: [] as RawPath[] };
  for (const link of links) {
    await importContext.store.withTemporary(async (folder) => {
      const inner = depth <= MAX_SUBMODULE_DEPTH ? await openSubmodule(importContext, commit, link, folder) : null;
      const tree = inner && (await resolveRevision(inner.repository, link.id, 'tree'));
      if (!inner || !tree || inner.repository.format !== importContext.store.format)
        return void found.absent.push(link.path);
      await copyObjects(importContext.store, inner.repository, [tree]);
      const entries = parseTree(await importContext.store.git(['ls-tree', '-r', '-z', tree]));
      const below = await filesOfSubmodules(
        inner,
        link.id,
        entries.filter(({ mode }) => mode === SUBMODULE),
        depth + 1,
      );
      const own = entries.flatMap(({ path, mode, id }) => (mode === SUBMODULE ? [] : { path, after: { mode, id } }));
      for (const { path, after } of [...own, ...below.files]) found.files.push({ path: `${link.path}/${path}`, after });
      found.absent.push(...below.absent.map((path) => `${link.path}/${path}`));
    });
  }
  return found;
}

async function openSubmodule(
  importContext: ImportContext,
  commit: string,
  link: TreeFile,
  folder: string,
): Promise<ImportContext | null> {
  const { repository, signal, limits } = importContext;
  if (!importContext.url) {
    const inner = await repositoryAt(join(repository.root, toText(link.path)), signal);
    return inner && { ...importContext, repository: inner };
  }
  const modules = await readConfig(repository, ['--no-includes', '--blob', `${commit}:.gitmodules`]).catch(orNull);
  const [key] =
    [...(modules ?? [])].find(([name, value]) => name.endsWith('.path') && value === toText(link.path)) ?? [];
  const named = key && modules?.get(key.replace(/path$/, 'url'));
  if (!named) return null;
  // The repository chooses this URL, and a remote one must not be able to name the service's own disk.
  const url = submoduleUrl(importContext.url, named);
  const reachable =
    /^((https|ssh):\/\/|\w[\w.-]*@\w[\w.-]*:)/.test(url) ||
    [url, importContext.url].every((one) => one.startsWith('file://'));
  if (!reachable || !(await importContext.mayUse(publicUrl(url)))) return null;
  const options = { url, folder, revisions: [link.id], maxMegabytes: limits.repositoryMegabytes, signal };
  try {
    return { ...importContext, url, repository: await cloneRepository(options) };
  } catch (error) {
    if (error instanceof CannotBegin && error.code === 'clone_failed') return null;
    throw error;
  }
}

/** Makes sure that a tree can be checked out, and is within the limits. Throws `CannotBegin`. */
export async function validateTree(importContext: ImportContext, tree: string): Promise<void> {
  const { store, repository, limits } = importContext;
  const list = () => examineTree(store, tree).catch(unreadable(repository));
  const lacking = (files: TreeFile[]) => files.filter(({ bytes }) => Number.isNaN(bytes));
  let files = await list();
  refuseIfTooLarge(limits, files.length, 0);
  if (lacking(files).length && (await fetchMissingBlobs(importContext, lacking(files)))) files = await list();

  const broken = [...lacking(files), ...files.filter(({ path }) => /(^|\/)(\.git|\.\.?)(\/|$)/i.test(path))];
  if (broken.length) {
    throw new CannotBegin({ kind: 'cannot_check_out', paths: toPathList(broken.map(({ path }) => path)) });
  }
  refuseIfTooLarge(
    limits,
    files.length,
    files.reduce((sum, { bytes }) => sum + bytes, 0),
  );
}

export function refuseIfTooLarge(limits: Limits, files: number, bytes: number): void {
  const excess = excessOf(limits, files, bytes);
  if (excess) throw new CannotBegin({ kind: 'repository_too_large', excess });
}

/** Gets the blobs that a partial clone never fetched, into the store and not into that clone. */
async function fetchMissingBlobs({ store, repository, signal }: ImportContext, files: TreeFile[]): Promise<boolean> {
  const config = await readConfig(repository);
  const [key] = [...config].find(([name, value]) => /^remote\..+\.promisor$/.test(name) && value === 'true') ?? [];
  const url = key && config.get(key.replace(/promisor$/, 'url'));
  if (!url) return false;
  const args = [
    '-c',
    'fetch.negotiationAlgorithm=noop',
    'fetch',
    '--quiet',
    '--no-tags',
    '--no-write-fetch-head',
    '--stdin',
    '--',
    url,
  ];
  const input = files.map(({ id }) => `${id}\n`).join('');
  await remoteGit(url, args, { env: { GIT_DIR: store.gitDir }, input, signal }).catch(orNull);
  return true;
}
