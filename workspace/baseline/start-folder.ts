import { realpath, stat } from 'node:fs/promises';
import { dirname, relative } from 'node:path';
import { isUrl } from '../../protocol/api/request.ts';
import { treePath } from '../git/files.ts';
import type { Source } from '../workspace.ts';

/** The folder that the request named, from the repository's root. Undefined for the root itself, and for a URL. */
export async function startFolderOf({ repo, from }: Source, workTree: string | null): Promise<string | undefined> {
  if (from?.baseline.origin.location) return from.baseline.startFolder;
  if (!repo || isUrl(repo) || !workTree) return undefined;
  const real = await realpath(repo);
  const folder = treePath(relative(workTree, (await stat(real)).isDirectory() ? real : dirname(real)));
  return folder && folder !== '.' ? folder : undefined;
}
