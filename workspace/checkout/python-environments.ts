// Gives a checkout its own version of each Python environment that the user keeps outside the repository. It lies in
// the home, where linters do not look, and `.venv` links to it, where the sandbox and Poetry do.

import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Origin } from '../../protocol/repository/baseline.ts';
import type { SandboxPaths } from '../../sandbox/sandbox.ts';
import { editableFiles, libraryFolders, namesIn } from '../environments/find-python.ts';
import { guardPoetry } from '../environments/poetry.ts';
import { toRaw } from '../git/paths.ts';
import { copyTree, hasRealParents, statOf } from '../git/system/disk.ts';
import type { SetupCommand } from '../workspace.ts';
import { relocate } from './relocate.ts';

const MAKES_VIRTUALENV = /(?:-m|\buv) venv\b|\bvirtualenv /;
const MAX_SCRIPT_BYTES = 64 * 1024;

/** The home must be empty. `seenAt` is the checkout's path as commands see it. Gives the links that it made. */
export async function placePythonEnvironments(
  { python, workTree }: Origin,
  { root, home, seenAt }: SandboxPaths & { seenAt: string },
  setup: SetupCommand[],
  signal: AbortSignal,
): Promise<string[]> {
  if (python?.lacksPoetryEnvironment) guardPoetry(home);
  if (!python || !workTree || setup.some(({ command }) => MAKES_VIRTUALENV.test(command))) return [];
  const links: string[] = [];
  for (const [number, { folder, source, kind }] of python.environments.entries()) {
    const link = posix.join(folder, '.venv');
    if (!statOf(source) || statOf(join(root, link)) || !hasRealParents(root, toRaw(link))) continue;
    const name = `.venv-${number}`;
    const own = join(home, name);
    if (kind === 'conda') layOver(source, own, workTree);
    else await copyTree(source, own, signal);
    const moves = new Map([...(kind === 'conda' ? [] : [[source, own] as const]), [workTree, seenAt]]);
    // The links of one that is laid over conda's must go on leading there, even if that is inside the working tree.
    await relocate(home, name, kind === 'conda' ? new Map([[source, source], ...moves]) : moves, signal);
    symlinkSync(own, join(root, link));
    links.push(link);
  }
  return links;
}

/**
 * Conda writes its path into programs, so its environments cannot be moved. A virtualenv on top of one, as
 * `venv --system-site-packages` makes it, comes first for imports, and takes what is installed later.
 */
function layOver(conda: string, own: string, workTree: string): void {
  for (const path of ['bin', ...libraryFolders(conda).map((library) => `${library}/site-packages`)])
    mkdirSync(join(own, path), { recursive: true });
  writeFileSync(join(own, 'pyvenv.cfg'), `home = ${join(conda, 'bin')}\ninclude-system-site-packages = true\n`);
  for (const path of editableFiles(conda, workTree)) {
    mkdirSync(dirname(join(own, path)), { recursive: true });
    copyFileSync(join(conda, path), join(own, path));
  }
  for (const name of namesIn(join(conda, 'bin'))) {
    const [theirs, ours] = [join(conda, 'bin', name), join(own, 'bin', name)];
    const stats = statOf(theirs);
    const script = stats?.isFile() && stats.size < MAX_SCRIPT_BYTES ? readFileSync(theirs, 'latin1') : '';
    const interpreter = toRaw(join(conda, 'bin/python'));
    if (!script.startsWith('#!') || !script.includes(interpreter)) symlinkSync(theirs, ours);
    else {
      const text = script.replace(interpreter, () => toRaw(join(own, 'bin/python')));
      writeFileSync(ours, text, { encoding: 'latin1', mode: 0o755 });
    }
  }
}
