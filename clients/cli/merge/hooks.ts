// The user's git hooks. They run outside the sandbox, on files that a model wrote.

import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { capture, pathsFrom } from './programs.ts';

const HOOK_MANAGERS =
  /(^|\/)(\.husky|\.?git-?hooks|\.hooks|\.?lefthook[^/]*|\.pre-commit-[^/]*|prek\.toml|\.overcommit\.yml|\.huskyrc[^/]*|\.?simple-git-hooks[^/]*|\.lintstagedrc[^/]*|lint-staged\.config\.\w+)(\/|$)/;
/** Settings that name commands or are code themselves, and so run when a hook starts a linter or a script. */
const TOOL_SETTINGS =
  /(^|\/)(package\.json|(GNU)?[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|pyproject\.toml|tox\.ini|noxfile\.py|\.[\w-]+rc(\.\w+)?|[\w.-]+\.config\.[cm]?[jt]s)$/;
const DEPENDENCY_FOLDERS = ['node_modules', '.venv', 'venv', 'vendor'];

/** Absolute, since a relative `core.hooksPath` would name the changed hooks, or none, in another working tree. */
export function hooksFolder(root: string): string {
  return resolve(root, capture('git', root, ['rev-parse', '--git-path', 'hooks']));
}

/** Those of the changed files that are hooks, their settings, or scripts that a hook names. */
export function hookFilesAmong(root: string, changed: string[]): string[] {
  const folder = hooksFolder(root);
  const hooks = filesIn(folder).filter((file) => statSync(file).mode & 0o111 && !file.endsWith('.sample'));
  const settings = pathsFrom(root, ['ls-files']).filter((path) => HOOK_MANAGERS.test(path));
  const scripts = [...hooks, ...settings.map((path) => join(root, path)).filter(isFile)];
  const text = scripts.map((file) => `${relative(root, realpathSync(file))}\n${readFileSync(file, 'utf8')}`).join('\n');
  const named = new Set(text.split(/[\s'"`;|&()=,[\]]+/).map((word) => basename(word)));
  const inFolder = `${relative(root, existsSync(folder) ? realpathSync(folder) : folder)}/`;
  return changed.filter(
    (path) =>
      HOOK_MANAGERS.test(path) ||
      path.startsWith(inFolder) ||
      (hooks.length > 0 && (TOOL_SETTINGS.test(path) || named.has(basename(path)))),
  );
}

/** Lets hooks find the user's installed tools. Each is a real folder of links, since `node_modules/` ignores no link. */
export function linkDependencies(root: string, workTree: string): void {
  const ignored = pathsFrom(root, ['ls-files', '--others', '--ignored', '--exclude-standard', '--directory']);
  for (const path of ignored.filter((one) => DEPENDENCY_FOLDERS.includes(basename(one)))) {
    const [from, to] = [join(root, path), join(workTree, path)];
    if (!existsSync(dirname(to)) || existsSync(to) || !statSync(from, { throwIfNoEntry: false })?.isDirectory())
      continue;
    // The change may have put a link in the place of a folder above it.
    if (realpathSync(dirname(to)) !== dirname(to)) continue;
    mkdirSync(to);
    for (const name of readdirSync(from)) symlinkSync(join(from, name), join(to, name));
  }
}

function filesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder)
    .map((name) => join(folder, name))
    .filter(isFile);
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
