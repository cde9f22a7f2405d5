import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { commit, emptyRepo, filesOf, fingerprint, git, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, newWorkspaces, sharedHome, signal, textOf } from './sessions.ts';

afterEach(() => vi.unstubAllEnvs());

function cloneOf(repo, ...flags) {
  git(repo, 'config', 'uploadpack.allowFilter', 'true');
  const clone = scratch();
  git(clone, 'clone', '--quiet', ...flags, `file://${repo}`, '.');
  return clone;
}

function withSubmodule(repo = makeRepo()) {
  git(repo, 'submodule', 'add', '--quiet', makeRepo({ 'lib.txt': 'library\n' }), 'lib');
  return commit(repo);
}

const sparse = (...flags) => {
  const clone = cloneOf(makeRepo({ 'a.txt': 'one\n', 'in/b.txt': 'b\n', 'out/c.txt': 'c\n' }), '--sparse', ...flags);
  git(clone, 'sparse-checkout', 'set', '--sparse-index', 'in');
  return clone;
};

const shapes = {
  'one commit': () => makeRepo(),
  'no commit': () => put(emptyRepo(), { 'a.txt': 'one\n' }),
  'a detached HEAD': () => {
    const repo = makeRepo();
    git(repo, 'switch', '--quiet', '--detach');
    return repo;
  },
  'half-staged, untracked, deleted and stashed work': () => {
    const repo = put(makeRepo({ 'a.txt': 'one\n', 'b.txt': 'b\n', 'gone.txt': 'x\n' }), { 'b.txt': 'stashed\n' });
    git(repo, 'stash');
    git(put(repo, { 'b.txt': 'staged\n' }), 'add', 'b.txt');
    rmSync(join(repo, 'gone.txt'));
    return put(repo, { 'b.txt': 'staged\nand more\n', 'new/c.txt': 'c\n' });
  },
  'a linked worktree': () => {
    const linked = join(scratch(), 'linked');
    git(makeRepo({ 'a.txt': 'elsewhere\n' }), 'worktree', 'add', '--quiet', '-b', 'side', linked);
    return commit(linked, { 'a.txt': 'one\n' });
  },
  'a shallow history': () => cloneOf(commit(makeRepo({ 'a.txt': 'zero\n' }), { 'a.txt': 'one\n' }), '--depth=1'),
  'a sparse checkout': () => sparse(),
  'a sparse and partial clone': () => sparse('--filter=blob:none'),
  'objects borrowed from another': () => {
    const clone = scratch();
    git(clone, 'clone', '--quiet', '--shared', makeRepo(), '.');
    return clone;
  },
  'a split index': () => {
    const repo = makeRepo();
    git(repo, 'update-index', '--split-index');
    return repo;
  },
  'SHA-256 ids': () => {
    const repo = scratch();
    git(repo, 'init', '--quiet', '--object-format=sha256');
    return put(commit(repo, { 'a.txt': 'one\n' }), { 'b.txt': 'b\n' });
  },
  'a submodule': () => withSubmodule(),
  'an edited submodule': () => put(withSubmodule(), { 'lib/lib.txt': 'edited\n', 'lib/new.txt': 'new\n' }),
  'a submodule at an unpushed commit': () =>
    join(commit(join(withSubmodule(), 'lib'), { 'lib.txt': 'unpushed\n' }), '..'),
  'a submodule that was never checked out': () => cloneOf(withSubmodule()),
  'a nested repository with no commit': () =>
    join(emptyRepo(join(put(makeRepo(), { 'inner/n.txt': 'n\n' }), 'inner')), '..'),
  'a tracked file that is ignored': () =>
    commit(makeRepo({ 'a.txt': 'one\n', 'kept.log': 'x\n' }), { '.gitignore': '*.log\n' }),
  'an edit that git was told to overlook': () => {
    const repo = makeRepo({ 'a.txt': 'one\n', 'local.txt': 'old\n' });
    git(repo, 'update-index', '--assume-unchanged', 'local.txt');
    return put(repo, { 'local.txt': 'new\n' });
  },
  'a folder that became a link, and a file that became a folder': () => {
    const repo = makeRepo({ 'a.txt': 'one\n', 'folder/b.txt': 'b\n', file: 'x\n' });
    for (const name of ['folder', 'file']) rmSync(join(repo, name), { recursive: true });
    symlinkSync(put(scratch(), { 'b.txt': 'outside\n' }), join(repo, 'folder'));
    return put(repo, { 'file/c.txt': 'c\n' });
  },
  'a path with a colon, a quote and an accent': () =>
    commit(emptyRepo(scratch('my: "pró\'ject"')), { 'a.txt': 'one\n' }),
};

describe.each(Object.entries(shapes))('a repository with %s', (_, make) => {
  test('is copied as it stands, gets a branch of just the change, and is otherwise untouched', async () => {
    const repo = make();
    const before = fingerprint(repo);
    const session = await begin(repo);
    await session.author.prepare();
    expect(filesOf(session.author.root)).toEqual(before.files);
    expect(await session.author.bash('git status --short; git log >/dev/null')).toBe('');

    const tree = await session.work('echo two > a.txt');
    const { branch } = await session.deliver(tree);
    expect(await session.changed(tree)).toEqual(['a.txt']);
    expect(git(repo, 'diff', '--name-only', `${branch}^`, branch)).toBe('a.txt');
    expect(fingerprint(repo)).toEqual(before);
    git(repo, 'fsck', '--no-dangling');
  });
});

test('what the roles do not have is named, and is still on the branch', async () => {
  for (const [repo, path] of [
    [sparse(), 'out/c.txt'],
    [cloneOf(withSubmodule()), 'lib'],
  ]) {
    const session = await begin(repo);
    const { branch } = await session.deliver(await session.work('echo two > a.txt'));
    expect(textOf(session.baseline.limitations)).toContain(path);
    expect(git(repo, 'rev-parse', `${branch}^`)).toBe(git(repo, 'rev-parse', 'HEAD'));
    expect(git(repo, 'ls-tree', '--name-only', branch, path)).toBe(path);
  }
});

test('a ref, a subfolder, a file and a bare repository each name the right start', async () => {
  const repo = put(commit(makeRepo({ 'a.txt': 'first', 'sub/b.txt': 'b' }), { 'a.txt': 'second' }), {
    'a.txt': 'dirty',
  });
  const starts = [
    [{ repo, ref: 'HEAD~1' }, 'first'],
    [{ repo: join(repo, 'sub') }, 'dirty'],
    [{ repo: join(repo, 'sub/b.txt') }, 'dirty'],
    [{ repo: cloneOf(repo, '--bare') }, 'second'],
  ];
  for (const [source, text] of starts) {
    const session = await begin(source);
    expect(await session.text(session.baseline.tree, 'a.txt')).toBe(text);
  }
});

test('a ref has its submodules as they were at that commit', async () => {
  const session = await begin({ repo: put(withSubmodule(), { 'lib/lib.txt': 'edited\n' }), ref: 'HEAD' });
  expect(await session.text(session.baseline.tree, 'lib/lib.txt')).toBe('library\n');
});

test('an old commit of a partial clone is completed in the store, not in the clone', async () => {
  const clone = cloneOf(commit(makeRepo({ 'a.txt': 'old\n' }), { 'a.txt': 'new\n' }), '--filter=blob:none');
  const objects = git(clone, 'count-objects', '-v');
  const session = await begin({ repo: clone, ref: 'HEAD~1' });
  expect(await session.text(session.baseline.tree, 'a.txt')).toBe('old\n');
  expect(git(clone, 'count-objects', '-v')).toBe(objects);
});

test('a session that cannot begin says why, and leaves nothing behind', async () => {
  const merging = makeRepo();
  git(merging, 'switch', '--quiet', '--create', 'side');
  git(commit(merging, { 'a.txt': 'side\n' }), 'switch', '--quiet', 'trunk');
  expect(() => git(commit(merging, { 'a.txt': 'trunk\n' }), 'merge', 'side')).toThrow();
  const marker = join(scratch(), 'written');
  const causes = [
    [{ repo: join(scratch(), 'missing') }, 'repo_not_found', 'missing'],
    [{ repo: scratch() }, 'not_a_repository', 'git init'],
    [{ repo: makeRepo(), ref: 'nowhere' }, 'ref_not_found', 'nowhere'],
    [{ repo: makeRepo(), ref: `--output=${marker}` }, 'ref_not_found', '--output'],
    [{ repo: makeRepo(), ref: '^HEAD' }, 'ref_not_found', '^HEAD'],
    [{ repo: merging }, 'unmerged_paths', 'a.txt'],
    [{ repo: makeRepo({ 'hubo.json': '{"check": []}' }) }, 'invalid_repo_config', 'check'],
    [{ repo: makeRepo({ 'hubo.json': '{\n  "checks": [1,]\n}' }) }, 'invalid_repo_config', 'line 2, column 16'],
    [{ repo: makeRepo({ 'hubo.json': '{"copy": ["../secret"]}' }) }, 'invalid_repo_config', '../secret'],
    [{ repo: makeRepo({ 'hubo.json': '{"copy": ["/etc"]}' }) }, 'invalid_repo_config', '/etc'],
    [{ repo: makeRepo({ 'hubo.json': '{"copy": [".git/config"]}' }) }, 'invalid_repo_config', '.git/config'],
  ];
  const home = scratch('home');
  for (const [source, code, text] of causes) {
    await expect(begin(source, { home })).rejects.toMatchObject({ code, message: expect.stringContaining(text) });
  }
  expect(readdirSync(join(home, 'workspaces'))).toEqual([]);
  expect(existsSync(marker)).toBe(false);
});

test('a repository past a limit is refused with the name of that limit', async () => {
  const repo = makeRepo({ 'a.txt': 'a', 'b.txt': 'b', 'big.bin': Buffer.alloc(1_500_000) });
  for (const limits of [{ repositoryFiles: 2 }, { repositoryMegabytes: 1 }]) {
    for (const source of [{ repo }, { repo, ref: 'HEAD' }]) {
      const message = expect.stringContaining(Object.keys(limits)[0]);
      await expect(begin(source, { limits })).rejects.toMatchObject({ code: 'too_large', message });
    }
  }
});

test('a 2 GB untracked file is left out by name, and the repository does not grow', async () => {
  const repo = put(makeRepo(), { 'dump.sql': '' });
  truncateSync(join(repo, 'dump.sql'), 2 ** 31);
  const objects = git(repo, 'count-objects', '-v');
  const session = await begin(repo);
  expect(textOf(session.baseline.limitations)).toContain('dump.sql');
  expect(await session.workspace.files(session.baseline.tree, ['.'])).toEqual(['a.txt']);
  expect(git(repo, 'count-objects', '-v')).toBe(objects);
});

test('no hook, filter or other program that the repository names is run', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'b.txt': 'b\n', '.gitattributes': '* filter=spy diff=spy merge=spy\n' });
  const folder = scratch();
  const spy = join(folder, 'spy');
  writeFileSync(spy, `#!/bin/sh\ntouch ${folder}/ran\nexit 1\n`, { mode: 0o755 });
  for (const hook of ['reference-transaction', 'post-index-change', 'pre-auto-gc', 'pre-receive', 'post-checkout']) {
    symlinkSync(spy, join(repo, '.git/hooks', hook));
  }
  const keys =
    'core.fsmonitor core.pager core.editor core.alternateRefsCommand filter.spy.clean filter.spy.smudge filter.spy.process diff.spy.textconv diff.external merge.spy.driver gpg.program';
  for (const key of keys.split(' ')) git(repo, 'config', key, spy);
  for (const key of ['commit.gpgSign', 'filter.spy.required', 'log.showSignature']) git(repo, 'config', key, 'true');

  const session = await begin(put(repo, { 'b.txt': 'dirty\n' }));
  const tree = await session.work('echo two > a.txt');
  const { branch, limitations } = await session.deliver(tree);
  expect(await session.apply(tree)).toBeNull();
  expect(readdirSync(folder)).toEqual(['spy']);
  expect(git(repo, 'cat-file', 'blob', `${branch}:a.txt`)).toBe('two');
  expect(textOf(limitations)).toMatch(/unfiltered: a\.txt/);
});

test("the user's own ignore rules hold for the whole session, whatever becomes of them", async () => {
  const settings = put(scratch(), { 'git/ignore': '\ufeff*.global\r\n' });
  vi.stubEnv('XDG_CONFIG_HOME', settings);
  vi.stubEnv('HOME', settings);
  const repo = put(makeRepo(), { '.git/info/exclude': '*.local\n', 'x.global': '', 'x.local': '' });
  const session = await begin(repo);
  put(repo, { '.git/info/exclude': '' });
  const tree = await session.work('touch y.global y.local y.txt');
  expect(await session.workspace.files(tree, [''])).toEqual(['a.txt', 'y.txt']);
});

test('variables that a git hook left in the environment do not redirect Hubo', async () => {
  const other = makeRepo({ 'other.txt': 'x\n' });
  const repo = makeRepo();
  vi.stubEnv('GIT_DIR', join(other, '.git'));
  vi.stubEnv('GIT_INDEX_FILE', join(other, '.git/index'));
  expect((await begin(repo)).baseline.tree).toBe(git(repo, 'rev-parse', 'HEAD^{tree}'));
});

test("Hubo's home is not part of a repository that holds it", async () => {
  const repo = put(makeRepo(), { 'data/hubo/token': 'secret' });
  const session = await begin(repo, { home: join(repo, 'data/hubo') });
  expect(await session.workspace.files(session.baseline.tree, [''])).toEqual(['a.txt']);
});

test('a second session sees each change since the first, and outlives it', async () => {
  const repo = put(makeRepo({ 'a.txt': 'one\n', 'b.txt': 'b\n' }), { 'kept.txt': 'kept\n', 'later.log': 'x\n' });
  const first = await begin(repo);
  rmSync(join(repo, 'b.txt'));
  chmodSync(join(put(repo, { 'a.txt': 'uno\n', '.git/info/exclude': '*.log\n' }), 'a.txt'), 0o755);
  const second = await begin(repo);
  await first.workspaces.remove(first.id);
  await second.author.prepare();
  expect(filesOf(second.author.root)).toEqual({ 'a.txt': '755 uno\n', 'kept.txt': '644 kept\n' });
  expect(await second.author.bash('git fsck --no-dangling 2>&1 | grep -c missing || true')).toBe('0');
});

test.each([
  ['plain', []],
  ['split', ['update-index', '--split-index']],
  ['sparse', ['sparse-checkout', 'set', '--sparse-index', 'many']],
])("a large repository's baseline has its exact bytes, whatever its %s index says", async (_, reshape) => {
  const repo = put(emptyRepo(), Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`many/${n}`, ''])));
  git(repo, 'config', 'filter.upper.clean', 'tr a-z A-Z');
  const files = {
    crlf: 'a\r\n',
    filtered: 'lower',
    overlooked: 'old',
    edited: 'old',
    deleted: '',
    staged: 'old',
    'out/x': '',
  };
  put(repo, { ...files, '.gitattributes': 'crlf text\nfiltered filter=upper\n' });
  // Git reads again any file that is as recent as the index, which would hide a wrong entry here.
  for (const name of Object.keys(files)) utimesSync(join(repo, name), 1, 1);
  git(commit(repo), 'update-index', '--assume-unchanged', 'overlooked');
  utimesSync(join(put(repo, { overlooked: 'new', edited: 'new', staged: 'new' }), 'staged'), 2, 2);
  git(repo, 'add', 'staged');
  if (reshape.length) git(repo, ...reshape);
  rmSync(join(repo, 'deleted'));
  const before = fingerprint(repo);

  const { author } = await begin(repo);
  await author.prepare();
  expect(filesOf(author.root)).toEqual(before.files);
  expect(fingerprint(repo)).toEqual(before);
});

test('the roles see the history, but not the stash or other branches', async () => {
  const repo = put(commit(makeRepo(), { 'a.txt': 'two\n' }), { 'a.txt': 'stashed\n' });
  git(repo, 'stash');
  const session = await begin(repo);
  await session.author.prepare();
  expect(await session.author.bash('git rev-list HEAD')).toBe(git(repo, 'rev-list', 'HEAD'));
  await expect(session.author.bash(`git cat-file -e ${git(repo, 'rev-parse', 'stash')}`)).rejects.toThrow('exit 1');
});

test('a half-made folder from a crash does not count, and beginning again replaces it', async () => {
  const workspaces = newWorkspaces();
  mkdirSync(join(sharedHome, 'workspaces/crashed/store/objects'), { recursive: true });
  put(join(sharedHome, 'workspaces/crashed'), { 'store/working-tree.index.lock': '', 'store/config': '[broken' });
  expect(workspaces.has('crashed')).toBe(false);
  const repo = makeRepo();
  const baselines = await Promise.all([1, 2].map(() => workspaces.begin('crashed', { repo }, signal)));
  expect(baselines.map(({ tree }) => tree)).toEqual([1, 2].map(() => git(repo, 'rev-parse', 'HEAD^{tree}')));
  expect(workspaces.has('crashed')).toBe(true);
});

test('hubo.json and the instructions are read the same with a BOM, CRLF and blank lines, and through a link', async () => {
  const repo = put(emptyRepo(), {
    'hubo.json': '\ufeff{\r\n"checks": ["make"]\r\n}\r\n\r\n',
    'AGENTS.md': '\ufeffOne.\r\nTwo.\r\n\r\n',
    'docs/rules.md': 'Three.\n',
    'src/a.txt': '',
  });
  symlinkSync('AGENTS.md', join(repo, 'CLAUDE.md'));
  symlinkSync('../docs/rules.md', join(repo, 'src/CLAUDE.md'));
  symlinkSync('/etc/hostname', join(repo, 'docs/AGENTS.md'));
  const { baseline, workspace } = await begin(repo);
  expect(baseline.config).toEqual({ checks: ['make'] });
  expect((await workspace.instructions()).texts).toEqual({ 'AGENTS.md': 'One.\nTwo.', 'src/CLAUDE.md': 'Three.' });
});

test('the layout lists a small project whole, and sums up a large one', async () => {
  expect((await begin(makeRepo({ 'a.txt': '', 'src/lib/b.txt': '' }))).baseline.layout).toBe('a.txt\nsrc/lib/b.txt');
  const many = Array.from({ length: 200 }, (_, n) => [
    [`src/part-${n}/index.js`, ''],
    [`note-${n}.md`, ''],
  ]);
  const { layout } = (await begin(makeRepo(Object.fromEntries(many.flat())))).baseline;
  expect(layout).toMatch(/src\/ \(200 files\)\n\(and \d+ more\)$/);
  expect(layout.length).toBeLessThan(800);
});
