// Finds a project's usual set-up and test commands in its manifests. It runs none of them.

import { posix } from 'node:path';
import { markedEncoding } from '../../protocol/encoding.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { cargo, go, gradle, make, maven } from './compiled.ts';
import { javascript } from './javascript.ts';
import { type Commands, type Folder, foldersUpwards, type Project } from './project.ts';
import { python } from './python.ts';

export type Files = Pick<Workspace, 'files' | 'readFiles' | 'hasInstalled'>;

const LANGUAGES = [javascript, python, go, cargo, maven, gradle];
const NAMES = [...LANGUAGES, make].flatMap(({ files }) => files);

/** Takes the nearest project with tests, at or above `startFolder`. Both lists are empty if there is none. */
export async function discover(workspace: Files, tree: string, startFolder = ''): Promise<Commands> {
  return (await discoverProject(workspace, tree, startFolder))?.commands ?? { setup: [], checks: [] };
}

/** Like `discover`, and also says which folder the project is. */
export async function discoverProject(
  workspace: Files,
  tree: string,
  startFolder = '',
): Promise<{ folder: string; commands: Commands } | null> {
  const folders = await readFolders(workspace, tree, foldersUpwards(startFolder));
  for (const [index, folder] of folders.entries()) {
    const fromRoot = (paths: string[]): string[] => paths.map((path) => posix.join(folder.path, path));
    const found = await commandsOf({
      ...folder,
      upwards: folders.slice(index),
      list: async (paths) =>
        (await workspace.files(tree, fromRoot(paths))).map((path) => posix.relative(`/${folder.path}`, `/${path}`)),
      readMore: async (paths) => (await workspace.readFiles(tree, fromRoot(paths))).map((file) => textOf(file) ?? ''),
    });
    if (found.length === 0) continue;
    const commands = { setup: found.flatMap(({ setup }) => setup), checks: found.flatMap(({ checks }) => checks) };
    return { folder: folder.path, commands };
  }
  return null;
}

/** A Makefile comes last, because its `test` often also lints, installs tools or starts containers. */
async function commandsOf(project: Project): Promise<Commands[]> {
  for (const ecosystems of [LANGUAGES, [make]]) {
    const found = await Promise.all(ecosystems.map((ecosystem) => ecosystem.commandsOf(project)));
    if (found.some(Boolean)) return found.filter((commands) => commands !== null);
  }
  return [];
}

async function readFolders(workspace: Files, tree: string, folders: string[]): Promise<Folder[]> {
  const paths = folders.flatMap((folder) => NAMES.map((name) => posix.join(folder, name)));
  const contents = await workspace.readFiles(tree, paths);
  return folders.map((path) => ({
    path,
    read: (name) => textOf(contents[paths.indexOf(posix.join(path, name))]),
    hasInstalled: (name) => workspace.hasInstalled(posix.join(path, name)),
  }));
}

/** Windows PowerShell writes `pip freeze > requirements.txt` as UTF-16. */
function textOf(file: Buffer | null | undefined): string | undefined {
  if (!file) return undefined;
  return new TextDecoder(markedEncoding(file)).decode(file).replaceAll('\r\n', '\n');
}
