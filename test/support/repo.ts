// Throw-away repositories that play the user's. They are removed when the test file ends.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { commit, type Files, git, initRepo } from './git.ts';

export { commit, git, gitBytes, put } from './git.ts';

const made: string[] = [];
afterAll(() => {
  // `chmod` first, since a test may leave read-only folders, which only root could empty.
  if (made.length) execFileSync('sh', ['-c', 'chmod -R u+rwX "$@" 2>/dev/null; rm -rf "$@"', 'sh', ...made.splice(0)]);
});

/** A new empty folder. */
export function scratch(prefix = 'dir'): string {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), `hubo-${prefix}-`)));
  made.push(folder);
  return folder;
}

/** A repository on the branch `trunk` with one commit of these files. */
export function makeRepo(files: Files = { 'a.txt': 'one\n' }): string {
  return commit(emptyRepo(), files);
}

export function emptyRepo(folder = scratch('repo')): string {
  return initRepo(folder);
}

/** Each file below a folder, but for those of git, with its mode and content. */
export function filesOf(folder: string, below = ''): Record<string, string> {
  const found: Record<string, string> = {};
  for (const entry of fs.readdirSync(join(folder, below), { withFileTypes: true })) {
    const name = join(below, entry.name);
    const path = join(folder, name);
    if (entry.name === '.git') continue;
    if (entry.isDirectory()) Object.assign(found, filesOf(folder, name));
    else if (entry.isSymbolicLink()) found[name] = `link ${fs.readlinkSync(path)}`;
    else found[name] = `${(fs.statSync(path).mode & 0o777).toString(8)} ${fs.readFileSync(path, 'latin1')}`;
  }
  return found;
}

/** All that Hubo must leave untouched: the files, the index, `HEAD`, the settings, and every ref but its own. */
export function fingerprint(repo: string) {
  const gitFile = (name: string) => {
    const path = git(repo, 'rev-parse', '--path-format=absolute', '--git-path', name);
    return fs.existsSync(path) ? `${fs.statSync(path).mtimeMs} ${fs.readFileSync(path, 'base64')}` : null;
  };
  return {
    files: filesOf(repo),
    git: Object.fromEntries(['index', 'HEAD', 'FETCH_HEAD', 'config', 'shallow'].map((name) => [name, gitFile(name)])),
    refs: git(repo, 'for-each-ref')
      .split('\n')
      .filter((line) => line && !line.includes('\trefs/heads/hubo/')),
  };
}
