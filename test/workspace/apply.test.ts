import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync, watch } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, emptyRepo, filesOf, fingerprint, git, makeRepo, put, scratch } from '../support/repo.ts';
import { asStored, begin } from './sessions.ts';

const lines = '1\n2\n3\n4\n5\n';

test('apply makes the working tree what the checkout is, and touches nothing of git', async () => {
  const repo = makeRepo({ 'a.txt': lines, 'old/only.txt': 'x', 'run.sh': '', file: 'x', 'folder/deep/b.txt': 'b' });
  const before = fingerprint(repo);
  const session = await begin(repo);
  const tree = await session.work(
    `echo 6 >> a.txt; rm -r old file folder; chmod +x run.sh; ln -s a.txt link; mkdir file; touch file/c folder
     printf '\\0\\377' > 'né [1].bin'`,
  );
  expect(await session.apply(tree)).toBeNull();
  expect(fingerprint(repo)).toEqual({ ...before, files: filesOf(session.author.root) });
  expect(existsSync(join(repo, 'old'))).toBe(false);
  expect(await session.workspace.planApply(tree)).toMatchObject({ files: [] });
});

const compatibleEdits = {
  'edits other lines': [
    (repo) => put(repo, { 'a.txt': '1\n2\n3\n4\nfive\n' }),
    { 'a.txt': '644 one\n2\n3\n4\nfive\n' },
  ],
  'adds and ignores files': [(repo) => put(repo, { 'b.txt': 'b', '.gitignore': '*.txt' }), { 'b.txt': '644 b' }],
  'makes the file private': [(repo) => chmodSync(join(repo, 'a.txt'), 0o600), { 'a.txt': '600 one\n2\n3\n4\n5\n' }],
  'makes the same new file': [(repo) => put(repo, { 'sub/new.txt': 'new\n' }), {}],
  commits: [(repo) => commit(repo, { 'a.txt': `${lines}6\n` }), { 'a.txt': '644 one\n2\n3\n4\n5\n6\n' }],
};

const CHANGE = 'sed -i s/1/one/ a.txt; mkdir sub; echo new > sub/new.txt; rm gone.txt';
const project = () => makeRepo({ 'a.txt': lines, 'gone.txt': 'x\n' });

test.each(Object.entries(compatibleEdits))('when the user %s meanwhile, both are kept', async (_, [act, expected]) => {
  const repo = project();
  const session = await begin(repo);
  const tree = await session.work(CHANGE);
  act(repo);
  expect(await session.apply(tree)).toBeNull();
  expect(filesOf(repo)).toMatchObject({ 'a.txt': '644 one\n2\n3\n4\n5\n', 'sub/new.txt': '644 new\n', ...expected });
});

const conflictIn = (path: string) => ({ conflict: { kind: 'conflicting_files', paths: { first: [path], count: 1 } } });

const conflictingEdits = {
  'edits the same line': [(repo) => put(repo, { 'a.txt': lines.replace('1', 'uno') }), 'a.txt'],
  'makes the file binary': [(repo) => put(repo, { 'a.txt': `${lines}\0` }), 'a.txt'],
  'renames the file': [(repo) => renameSync(join(repo, 'a.txt'), join(repo, 'b.txt')), 'a.txt'],
  'edits a file that the change deletes': [(repo) => put(repo, { 'gone.txt': 'mine\n' }), 'gone.txt'],
  'has an ignored file where the change adds one': [
    (repo) => put(repo, { '.gitignore': 'sub', 'sub/new.txt': 'mine' }),
    'sub/new.txt',
  ],
  'has a folder there': [(repo) => put(repo, { 'sub/new.txt/mine': '' }), 'sub/new.txt'],
  'has a file in place of its folder': [(repo) => put(repo, { sub: '' }), 'sub/new.txt'],
  'has a link in place of its folder': [(repo) => symlinkSync(scratch(), join(repo, 'sub')), 'sub/new.txt'],
};

test.each(Object.entries(conflictingEdits))(
  'when the user %s, the conflict is named and no file changes',
  async (_, [act, path]) => {
    const repo = project();
    const session = await begin(repo);
    const tree = await session.work(CHANGE);
    const earlyPlan = asStored(await session.workspace.planApply(tree));
    act(repo);
    const before = fingerprint(repo);
    const named = conflictIn(path);
    expect(await session.apply(tree)).toEqual(named);
    expect(await session.workspace.apply(earlyPlan)).toEqual(named);
    expect(fingerprint(repo)).toEqual(before);
  },
);

test('a plan that a crash cut short is finished, or undone if the user has since made a conflicting change', async () => {
  for (const isInTheWay of [false, true]) {
    const repo = project();
    const session = await begin(repo);
    const tree = await session.work(CHANGE);
    const before = filesOf(put(repo, { 'a.txt': `${lines}6\n` }));
    const plan = asStored(await session.workspace.planApply(tree));
    await session.workspace.apply({ files: plan.files.slice(0, 2) });
    put(repo, { [`sub/.hubo-${session.id}.tmp`]: 'half', ...(isInTheWay && { 'sub/new.txt': 'mine' }) });

    expect(await session.workspace.apply(plan)).toEqual(isInTheWay ? conflictIn('sub/new.txt') : null);
    const finished = { 'a.txt': '644 one\n2\n3\n4\n5\n6\n', 'sub/new.txt': '644 new\n' };
    expect(filesOf(repo)).toEqual(isInTheWay ? { ...before, 'sub/new.txt': '644 mine' } : finished);
  }
});

test('two sessions that apply at once to one file both arrive', async () => {
  const repo = project();
  const sessions = [await begin(repo), await begin(repo)];
  const trees = [await sessions[0].work('sed -i s/1/one/ a.txt'), await sessions[1].work('sed -i s/5/five/ a.txt')];
  expect(await Promise.all(sessions.map((session, n) => session.apply(trees[n])))).toEqual([null, null]);
  expect(filesOf(repo)['a.txt']).toBe('644 one\n2\n3\n4\nfive\n');
});

test('a file that the user saves in the middle of an apply is kept, and the rest is undone', async () => {
  const repo = project();
  const session = await begin(repo);
  const tree = await session.work(`${CHANGE}; touch m{1..2500}`);
  const before = filesOf(repo);
  const watcher = watch(repo, () => {
    watcher.close();
    put(repo, { 'sub/new.txt': 'mine' });
  });
  expect(await session.apply(tree)).toEqual(conflictIn('sub/new.txt'));
  expect(filesOf(repo)).toEqual({ ...before, 'sub/new.txt': '644 mine' });
});

test('a file that cannot be written undoes those before it', async () => {
  const repo = project();
  const session = await begin(repo);
  const tree = await session.work(CHANGE);
  mkdirSync(join(repo, `sub/.hubo-${session.id}.tmp`), { recursive: true });
  const before = filesOf(repo);
  expect(await session.apply(tree)).toEqual({ conflict: { kind: 'write_failed', complaint: expect.any(String) } });
  expect(filesOf(repo)).toEqual(before);
});

test('a change made on a commit is applied with the line ends of the working tree', async () => {
  const repo = emptyRepo();
  git(repo, 'config', 'core.autocrlf', 'true');
  const session = await begin({ repo: commit(repo, { 'a.txt': '1\r\n2\r\n', 'gone.txt': 'x\r\n' }), ref: 'HEAD' });
  expect(await session.apply(await session.work('sed -i s/1/one/ a.txt; rm gone.txt'))).toBeNull();
  expect(filesOf(repo)).toEqual({ 'a.txt': '644 one\r\n2\r\n' });
});

test('a change inside a submodule is applied there', async () => {
  const repo = makeRepo();
  git(repo, 'submodule', 'add', '--quiet', makeRepo({ 'lib.txt': 'library\n' }), 'lib');
  const session = await begin(commit(repo));
  expect(await session.apply(await session.work('echo two > lib/lib.txt'))).toBeNull();
  expect(git(join(repo, 'lib'), 'status', '--short')).toBe(' M lib.txt');
});

test('with no working tree left, apply says so and makes none', async () => {
  const repo = makeRepo();
  const session = await begin(repo);
  const tree = await session.work('touch new.txt');
  rmSync(repo, { recursive: true });
  expect(await session.apply(tree)).toEqual({ conflict: { kind: 'repository_gone', location: repo } });
  expect(existsSync(repo)).toBe(false);
});

const fails = (repo, ...args) => expect(() => git(repo, ...args)).toThrow();
const diverge = (repo) => {
  git(repo, 'switch', '--quiet', '--create', 'side');
  commit(repo, { 'c.txt': 'side\n' });
  git(repo, 'switch', '--quiet', 'trunk');
  commit(repo, { 'c.txt': 'trunk\n' });
};
const operations = {
  rebase: [
    ['rebase', 'side'],
    ['rebase', '--abort'],
  ],
  merge: [
    ['merge', 'side'],
    ['merge', '--abort'],
  ],
  'cherry-pick': [
    ['cherry-pick', 'side'],
    ['cherry-pick', '--abort'],
  ],
  bisect: [
    ['bisect', 'start'],
    ['bisect', 'reset'],
  ],
};

test.each(Object.entries(operations))(
  'nothing is applied during a %s, even on request',
  async (operation, [start, end]) => {
    const repo = project();
    const { workspace, work } = await begin(repo);
    const tree = await work(CHANGE);
    const plan = await workspace.planApply(tree, true);
    diverge(repo);
    if (operation === 'bisect') git(repo, ...start);
    else fails(repo, ...start);
    const before = filesOf(repo);
    const refused = { conflict: { kind: 'operation_under_way', operation } };
    expect([await workspace.planApply(tree, true), await workspace.apply(plan)]).toEqual([refused, refused]);
    expect(filesOf(repo)).toEqual(before);
    git(repo, ...end);
    expect(await workspace.apply(plan)).toBeNull();
  },
);

const moves = {
  another_branch: (repo) => git(repo, 'switch', '--quiet', '--create', 'other'),
  another_clone: (repo) => {
    const old = join(scratch(), 'old');
    renameSync(repo, old);
    git(old, 'clone', '--quiet', '.', repo);
  },
};

test.each(Object.entries(moves))('on %s the change is applied only on request', async (kind, move) => {
  const repo = project();
  const session = await begin(repo);
  const tree = await session.work(CHANGE);
  move(repo);
  expect(await session.apply(tree)).toMatchObject({ conflict: { kind } });
  expect(git(repo, 'status', '--short')).toBe('');
  expect(await session.workspace.apply(await session.workspace.planApply(tree, true))).toBeNull();
  expect(filesOf(repo)).toEqual(filesOf(session.author.root));
});

test('another repository at the same path is never written to', async () => {
  const repo = project();
  const session = await begin(repo);
  const tree = await session.work('touch new.txt');
  rmSync(join(repo, '.git'), { recursive: true });
  commit(emptyRepo(repo), { 'other.txt': 'other\n' });
  expect(await session.workspace.planApply(tree, true)).toEqual({
    conflict: { kind: 'another_repository', location: repo },
  });
});
