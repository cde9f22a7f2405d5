import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Blocked } from '../../service/errors.ts';
import { commit, emptyRepo, filesOf, git, makeRepo, put, scratch } from '../support/repo.ts';
import { asStored, begin, newWorkspaces, resume, signal } from './sessions.ts';

async function elsewhere({ id, baseline }, packs) {
  const workspaces = newWorkspaces({ home: scratch('home') });
  await workspaces.rebuild(id, baseline, packs, signal);
  expect(workspaces.has(id)).toBe(true);
  return resume(id, baseline, workspaces);
}

const project = () => makeRepo({ 'a.txt': 'one\n', 'big.bin': randomBytes(100_000) });
const sources = {
  'a clean repository': () => ({ repo: project() }),
  'uncommitted work': () => ({ repo: put(project(), { 'mine.txt': 'mine\n' }) }),
  'no commit': () => ({ repo: put(emptyRepo(), { 'a.txt': 'one\n' }) }),
  'a URL': () => ({ repo: `file://${project()}` }),
  'a review': () => ({ repo: put(project(), { 'mine.txt': 'mine\n' }), review: 'uncommitted' }),
  'a submodule': () => {
    const repo = project();
    git(repo, 'submodule', 'add', '--quiet', makeRepo(), 'lib');
    return { repo: commit(repo) };
  },
};

test.each(Object.entries(sources))('small packs carry a session on %s to another machine', async (_, makeSource) => {
  const source = makeSource();
  const repo = source.repo.replace('file://', '');
  const session = await begin(source);
  const trees = [await session.work('echo two > a.txt'), await session.work('echo new > new.txt')];
  const packs = [await session.workspace.pack(trees[0], null), await session.workspace.pack(trees[1], trees[0])];
  const plan = asStored(await session.workspace.planBranch(trees[1], 'Change it'));
  expect(Buffer.concat(packs).length).toBeLessThan(3000);
  commit(repo, { 'a.txt': 'the user went on\n' });

  const moved = await elsewhere(session, packs);
  await moved.author.prepare({ tree: trees[1] });
  expect(filesOf(moved.author.root)).toEqual(filesOf(session.author.root));
  expect(await moved.author.bash('git diff; git log')).toBe(await session.author.bash('git diff; git log'));
  expect(await moved.changed(trees[0])).toContain('a.txt');
  const { branch } = await moved.workspace.makeBranch(plan);
  expect(git(repo, 'rev-parse', branch)).toBe(plan.commit);
  git(repo, 'fsck', '--no-dangling');
});

test('a large change is carried too', async () => {
  const session = await begin(makeRepo());
  const tree = await session.work('for n in $(seq 100); do head -c 1000 /dev/urandom > $n; done');
  const moved = await elsewhere(session, [await session.workspace.pack(tree, null)]);
  await moved.author.prepare({ tree });
  expect(filesOf(moved.author.root)).toEqual(filesOf(session.author.root));
});

test('another machine can finish an apply that was planned before the move', async () => {
  const repo = makeRepo({ 'a.txt': '1\n2\n3\n4\n' });
  const session = await begin(repo);
  const tree = await session.work('sed -i s/1/one/ a.txt');
  put(repo, { 'a.txt': '1\n2\n3\nfour\n' });
  const plan = asStored(await session.workspace.planApply(tree));
  const moved = await elsewhere(session, [await session.workspace.pack(tree, null)]);
  expect(await moved.workspace.apply(plan)).toBeNull();
  expect(filesOf(repo)).toEqual({ 'a.txt': '644 one\n2\n3\nfour\n' });
});

test('a worker that cannot reach the repository, or its commit, says what it needs', async () => {
  const repo = makeRepo();
  const session = await begin(repo);
  const packs = [await session.workspace.pack(session.baseline.tree, null)];
  for (const spoil of [() => emptyRepo(repo), () => rmSync(repo, { recursive: true })]) {
    rmSync(`${repo}/.git`, { recursive: true });
    spoil();
    const rebuilt = elsewhere(session, packs);
    await expect(rebuilt).rejects.toThrow(Blocked);
    await expect(rebuilt).rejects.toThrow(repo);
  }
});
