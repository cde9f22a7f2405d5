// Throw-away repositories that play the user's. They are removed when the test file ends.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';

type Files = Record<string, string | Uint8Array>;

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
  git(folder, 'init', '--quiet', '--initial-branch=trunk');
  return folder;
}

export function put(folder: string, files: Files): string {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, content);
  }
  return folder;
}

/** Writes these files, and commits them with whatever else is pending. */
export function commit(repo: string, files: Files = {}): string {
  git(put(repo, files), 'add', '--all');
  git(repo, 'commit', '--quiet', '--allow-empty', '--message=Save');
  return repo;
}

/** Runs git as a user with no settings of their own, and gives its output without the last newline. */
export function git(repo: string, ...args: string[]): string {
  return gitBytes(repo, args).toString().trimEnd();
}

export function gitBytes(repo: string, args: string[], input?: Uint8Array | string): Buffer {
  const settings = {
    'user.name': 'Test',
    'user.email': 'test@example.test',
    'core.hooksPath': '/dev/null',
    'core.fsmonitor': 'false',
    'core.quotePath': 'false',
    'protocol.file.allow': 'always',
  };
  return execFileSync('git', [...Object.entries(settings).flatMap((pair) => ['-c', pair.join('=')]), ...args], {
    cwd: repo,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null', GIT_OPTIONAL_LOCKS: '0' },
    input,
    stdio: 'pipe',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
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
