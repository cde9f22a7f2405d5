// A copy of a repository's branches, remote-tracking branches and tags, for the git of checks and roles. Its objects
// are kept apart from the store's, so an ended session need not keep them. Stashes and settings are never copied.

import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GitStore } from './git-store.ts';
import { boundaryAmong, commitsLeadingTo, packObjects } from './history.ts';
import type { Repository } from './repository.ts';

/** A repository up to this size is copied whole, in a few seconds. Of a larger one, only the recent part is. */
const MAX_WHOLE_KILOBYTES = 100 * 1024;
const MAX_RECENT_REFS = 30;
const MAX_RECENT_COMMITS = 2000;
const MAIN_BRANCH = /^refs\/(?:heads|remotes\/(?:origin|upstream))\/(?:HEAD|main|master|trunk|develop)$/;

/** The files for a `.git` by their paths in it, one character for each byte. */
export type RefFiles = Record<string, string>;

interface Ref {
  name: string;
  id: string;
  /** What it leads to, if that is a commit. */
  commit: string | undefined;
  /** The ref that a symbolic one, such as `origin/HEAD`, names. */
  target: string;
}

interface RefCopy {
  /** It gets `objects/` and, last, the list of files. */
  folder: string;
  /** The commits that the store was filled from. */
  history: string[];
  /** Whether Hubo made it from a URL, so that its branches are also those of `origin`. */
  isClone?: boolean;
  maxWholeKilobytes?: number;
}

/** A clone is removed once the store is filled, so its refs are copied at once, and last as long as the store. */
export function cloneRefsFolder(store: GitStore): string {
  return join(store.folder, 'refs');
}

/** Call it after `copyHistory`. It does nothing for a repository that is not a clone of a URL. */
export async function keepCloneRefs(
  { store, repository, url }: { store: GitStore; repository: Repository; url?: string },
  history: string[],
): Promise<void> {
  if (url) await copyRefs(store, repository, { folder: cloneRefsFolder(store), history, isClone: true });
}

/** Null until `copyRefs` has finished. */
export function readRefs(folder: string): RefFiles | null {
  return existsSync(listOf(folder)) ? JSON.parse(readFileSync(listOf(folder), 'utf8')) : null;
}

export async function copyRefs(store: GitStore, repository: Repository, copy: RefCopy): Promise<RefFiles> {
  const { folder, history, isClone, maxWholeKilobytes = MAX_WHOLE_KILOBYTES } = copy;
  const [all, kilobytes] = await Promise.all([listRefs(repository), kilobytesOf(repository)]);
  const cut = linesOf(store.shallowFile);
  const { refs, boundary } =
    kilobytes <= maxWholeKilobytes
      ? { refs: all, boundary: linesOf(join(repository.commonDir, 'shallow')) }
      : await recentPart(repository, all, history, cut);

  const shallow = boundary.length ? `${boundary.join('\n')}\n` : undefined;
  const isBoundary = new Set(boundary);
  const goesFurtherBack = cut.some((commit) => !isBoundary.has(commit));
  const tips = [...new Set(refs.map(({ id }) => id))].filter((id) => !history.includes(id));
  mkdirSync(join(folder, 'objects/pack'), { recursive: true });
  if (tips.length || goesFurtherBack) {
    const revisions = [...tips, ...history.map((commit) => (goesFurtherBack ? commit : `^${commit}`))];
    await store.withTemporary(async (shallowFile) => {
      if (shallow) writeFileSync(shallowFile, shallow);
      await packObjects(store, repository, revisions, { objects: join(folder, 'objects'), shallowFile });
    });
  }
  const files = { ...filesOf(isClone ? [...refs, ...refs.flatMap(asRemote)] : refs), ...(shallow && { shallow }) };
  saveRefs(folder, files);
  return files;
}

export function saveRefs(folder: string, files: RefFiles): void {
  writeFileSync(`${listOf(folder)}.new`, JSON.stringify(files), { flush: true });
  renameSync(`${listOf(folder)}.new`, listOf(folder));
}

export function idsOfRefs(files: RefFiles): string[] {
  return files['packed-refs']?.match(/^\w+/gm) ?? [];
}

const listOf = (folder: string): string => join(folder, 'files.json');

/** The latest first, without the branches of other sessions. */
async function listRefs(repository: Repository): Promise<Ref[]> {
  const format = '--format=%(refname) %(objectname) %(objecttype) %(*objectname) %(*objecttype) %(symref)';
  const args = ['for-each-ref', '--sort=-creatordate', format, 'refs/heads', 'refs/remotes', 'refs/tags'];
  const lines = (await repository.git(args)).toString('latin1').split('\n').slice(0, -1);
  return lines.flatMap((line) => {
    const [name = '', id = '', type, taggedId, taggedType, target = ''] = line.split(' ');
    const commit = type === 'commit' ? id : taggedType === 'commit' ? taggedId : undefined;
    return name.startsWith('refs/heads/hubo/') ? [] : { name, id, commit, target };
  });
}

async function kilobytesOf(repository: Repository): Promise<number> {
  const counts = (await repository.git(['count-objects', '-v'])).toString();
  return [...counts.matchAll(/^size(?:-pack)?: (\d+)/gm)].reduce((sum, [, size]) => sum + Number(size), 0);
}

/** The main and the latest refs with their latest commits, and every other ref that leads to a commit which is copied. */
async function recentPart(
  repository: Repository,
  all: Ref[],
  history: string[],
  cut: string[],
): Promise<{ refs: Ref[]; boundary: string[] }> {
  const chosen = all.filter(({ name }, rank) => rank < MAX_RECENT_REFS || MAIN_BRANCH.test(name));
  const input = chosen.flatMap(({ commit }) => (commit ? `${commit}\n` : [])).join('');
  const list = (option: string) => repository.git(['rev-list', '--parents', option, '--stdin'], { input });
  const { commits, boundary } = boundaryAmong(
    repository,
    await Promise.all([
      list(`--max-count=${MAX_RECENT_COMMITS}`),
      list('--no-walk'),
      ...history.map((tip) => commitsLeadingTo(repository, tip)),
    ]),
  );
  const refs = all.filter(({ commit }) => commit && commits.has(commit));
  return { refs, boundary: [...new Set([...boundary, ...cut])] };
}

function asRemote(ref: Ref): Ref[] {
  const name = ref.name.replace(/^refs\/heads\//, 'refs/remotes/origin/');
  return name === ref.name ? [] : [{ ...ref, name }];
}

/** One file holds them all, however many there are. Without a header, git sorts it and follows the tags by itself. */
function filesOf(refs: Ref[]): RefFiles {
  const isLoose = ({ name, target }: Ref): boolean => target !== '' && /^[ -~]+$/.test(name + target);
  return {
    'packed-refs': refs.flatMap((ref) => (isLoose(ref) ? [] : `${ref.id} ${ref.name}\n`)).join(''),
    ...Object.fromEntries(refs.filter(isLoose).map(({ name, target }) => [name, `ref: ${target}\n`])),
  };
}

function linesOf(file: string): string[] {
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}
