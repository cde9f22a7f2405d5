import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GitStore } from '../../workspace/git/git-store.ts';
import { megabytesIn } from '../../workspace/git/system/limits.ts';
import { commit, git, gitBytes, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, newWorkspaces, resume, sharedHome, signal } from './sessions.ts';

const project = () => makeRepo({ 'a.txt': 'one\n', 'big.bin': randomBytes(2 * 1024 * 1024) });
const after = ({ id, baseline }, tree) => ({ sessionId: id, baseline, tree, commit: null, applied: false });
const ALL_OBJECTS = 'git cat-file --batch --batch-all-objects | tr -dc " -~"';

/** A session that has made a change, ended and been retired. Each is run by a new start of the service. */
async function ended(source, text = 'two', home = sharedHome) {
  const session = await begin(source, { home });
  await session.author.prepare();
  put(session.author.root, { 'a.txt': `${text}\n` });
  const tree = await session.author.snapshot();
  await session.workspaces.retire(session.id, session.baseline);
  return { ...session, tree };
}

function expectWhole({ id, baseline, tree }, home = sharedHome): void {
  git(join(home, 'workspaces', id, 'store'), 'rev-list', '--objects', baseline.origin.head, tree);
}

const ways = {
  'the same commit': () => {},
  'a new commit each': (repo, round) => commit(repo, { [`${round}.txt`]: 'new\n' }),
  'an amended commit each': (repo, round) => git(repo, 'commit', '-q', '--amend', '-m', `Try ${round}`),
};

test.each(Object.entries(ways))(
  'ended sessions on %s keep the repository once, until the last is deleted',
  async (_, goOn) => {
    const [repo, home] = [project(), scratch('home')];
    const sessions = [];
    for (let round = 0; round < 3; round++) {
      goOn(repo, round);
      sessions.push(await ended(repo, 'two', home));
    }
    expect(await megabytesIn(home)).toBeLessThan(2.5);

    rmSync(repo, { recursive: true });
    for (const session of sessions) {
      expectWhole(session, home);
      await session.workspaces.remove(session.id);
    }
    expect([readdirSync(join(home, 'history')), readdirSync(join(home, 'workspaces'))]).toEqual([[], []]);
  },
);

test("a session's own work, and the user's uncommitted and staged files, are never shared", async () => {
  const [repo, home] = [project(), scratch('home')];
  const own = { 'staged.txt': 'staged\n', 'untracked.txt': 'untracked\n' };
  git(put(repo, own), 'add', 'staged.txt');
  const sessions = [await ended({ repo, review: { staged: true } }, 'work', home), await ended(repo, 'work', home)];
  git(repo, 'stash', '--include-untracked');
  const last = await ended(repo, 'two', home);
  for (const { id, workspaces } of sessions) await workspaces.remove(id);

  const objects = gitBytes(join(home, 'workspaces', last.id, 'store'), ['cat-file', '--batch', '--batch-all-objects']);
  expect(['\nstaged\n', '\nuntracked\n', '\nwork\n', '\ntwo\n'].filter((text) => objects.includes(text))).toEqual([
    '\ntwo\n',
  ]);
});

test('no role sees a commit that only another session had, in a follow-up either', async () => {
  const repo = project();
  git(repo, 'submodule', 'add', '--quiet', makeRepo({ 'lib.txt': 'library\n' }), 'lib');
  commit(repo);
  commit(repo, { 'oops.txt': 'withdrawn secret\n' });
  await ended(repo, 'the work of another');
  git(repo, 'reset', '-q', '--hard', 'HEAD^');
  const earlier = await ended(repo);
  const fresh = await begin(repo);
  rmSync(repo, { recursive: true });
  const followUp = await begin({ from: after(earlier, earlier.tree) });
  await earlier.workspaces.remove(earlier.id);

  for (const { author } of [fresh, followUp]) {
    await author.prepare();
    const found = `git log -p > /dev/null && cat lib/lib.txt; ${ALL_OBJECTS} | grep -cE 'withdrawn|of another'; true`;
    expect(await author.bash(found)).toBe('library\n0');
  }
  expect(await followUp.author.bash('cat a.txt')).toBe('two');
});

test("a URL's other branches are kept once too, and a follow-up has them", async () => {
  const repo = makeRepo();
  git(repo, 'branch', 'start');
  git(commit(repo, { 'big.bin': randomBytes(2 * 1024 * 1024), 'b.txt': 'later\n' }), 'tag', '-a', '-m', 'Later', 'v2');
  const [source, home] = [{ repo: `file://${repo}`, ref: 'start' }, scratch('home')];
  await ended(source, 'two', home);
  const earlier = await ended(source, 'two', home);
  expect(await megabytesIn(home)).toBeLessThan(2.5);

  const { author } = await begin({ from: after(earlier, earlier.tree) }, { home });
  await author.prepare();
  expect(git(author.root, 'show', 'v2:b.txt')).toBe('later');
});

test("what only a deleted session's branch had is not kept for the others", async () => {
  const [repo, home] = [project(), scratch('home')];
  await ended(repo, 'two', home);
  const onBranch = await ended(commit(repo, { 'other.bin': randomBytes(1024 * 1024) }), 'two', home);
  git(repo, 'reset', '-q', '--hard', 'HEAD^');
  const last = await ended(repo, 'two', home);
  await onBranch.workspaces.remove(onBranch.id);
  expectWhole(last, home);
  expect(await megabytesIn(home)).toBeLessThan(2.5);
});

test('deleting the shared history harms no session, and the next one shares again', async () => {
  const [repo, home] = [project(), scratch('home')];
  const [first, running] = [await ended(repo, 'two', home), await begin(repo, { home })];
  rmSync(join(home, 'history'), { recursive: true });
  await first.workspaces.pruneShared();
  await running.author.prepare();
  expect(git(repo, 'show', `${(await first.deliver(first.tree)).branch}:a.txt`)).toBe('two');
  expectWhole(await ended(repo, 'two', home), home);
  expect(readdirSync(join(home, 'history'))).toHaveLength(1);
});

test('a session is rebuilt after all workspaces and the shared history were deleted', async () => {
  const home = scratch('home');
  const { id, baseline, tree, workspace, workspaces } = await ended(project(), 'two', home);
  const diff = await workspace.diff(baseline.tree, tree);
  for (const folder of ['workspaces', 'history']) rmSync(join(home, folder), { recursive: true });
  await workspaces.restore(id, baseline, { diff, objects: [tree] }, signal);
  expect(await resume(id, baseline, workspaces).text(tree, 'a.txt')).toBe('two\n');
});

test('a store stays whole wherever its packing is cut short, and when several are packed at once', async () => {
  const [repo, home] = [project(), scratch('home')];
  await ended(repo, 'two', home);
  const workspaces = newWorkspaces({ home });
  const sessions = [];
  for (const name of ['b', 'c', 'd']) {
    const session = await begin(commit(repo, { [name]: randomBytes(30_000) }), { home });
    await session.author.prepare();
    put(session.author.root, { 'a.txt': `${name}\n` });
    sessions.push({ ...session, tree: await session.author.snapshot() });
  }
  const real = GitStore.prototype.git;
  let callsLeft = 0;
  const spy = vi.spyOn(GitStore.prototype, 'git').mockImplementation(async function (this: GitStore, ...args) {
    const output = await real.apply(this, args);
    if (--callsLeft === 0) throw new Error('cut short');
    return output;
  });
  onTestFinished(() => spy.mockRestore());
  const [first] = sessions;
  for (let calls = 1; callsLeft <= 0; calls++) {
    callsLeft = calls;
    await workspaces.retire(first.id, first.baseline).catch((error) => expect(error.message).toBe('cut short'));
    expectWhole(first, home);
  }
  spy.mockRestore();

  await Promise.all([...sessions.map(({ id, baseline }) => workspaces.retire(id, baseline)), workspaces.pruneShared()]);
  for (const session of sessions) expectWhole(session, home);
  expect(existsSync(join(home, 'workspaces', first.id, 'checkouts'))).toBe(false);
  expect(await megabytesIn(home)).toBeLessThan(2.7);
});
