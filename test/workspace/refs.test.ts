import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { GitStore } from '../../workspace/git/git-store.ts';
import { copyRefs } from '../../workspace/git/refs.ts';
import { openRepository } from '../../workspace/git/repository.ts';
import { commit, emptyRepo, fingerprint, git, gitBytes, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, newWorkspaces, resume, signal } from './sessions.ts';

/** On `feature`, one commit past the tag `v1`. `main` and `origin/main` have gone on without it. */
function project(): string {
  const repo = makeRepo();
  git(repo, 'branch', '-M', 'main');
  git(repo, 'tag', '-a', '-m', 'First', 'v1');
  commit(repo, { 'theirs.txt': 'theirs\n' });
  git(repo, 'remote', 'add', 'origin', 'https://me:hunter2@example.invalid/shop.git');
  git(repo, 'update-ref', 'refs/remotes/origin/main', 'HEAD');
  git(repo, 'symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main');
  git(repo, 'checkout', '-q', '-b', 'fëature', 'v1');
  return commit(repo, { 'mine.txt': 'mine\n' });
}

/** A line of commits on `main`, each with a tag. */
function longProject(commits: number): string {
  const repo = emptyRepo();
  const stream = Array.from({ length: commits }, (_, at) =>
    [
      `commit refs/heads/main\nmark :${at + 1}\ncommitter A <a@example.com> ${1e9 + at} +0000\ndata 0`,
      `M 644 inline a.txt\ndata <<END\n${at}\nEND\nreset refs/tags/v${at}\nfrom :${at + 1}\n`,
    ].join('\n'),
  );
  gitBytes(repo, ['fast-import', '--quiet'], stream.join(''));
  git(repo, 'checkout', '-qf', 'main');
  return repo;
}

async function elsewhere({ id, baseline, workspace }) {
  const workspaces = newWorkspaces({ home: scratch('home') });
  await workspaces.rebuild(id, baseline, [await workspace.pack(baseline.tree, null)], signal);
  return resume(id, baseline, workspaces);
}

test("a check has the user's branches and tags, on another machine too, but not their stash or remotes", async () => {
  const repo = put(project(), { 'a.txt': 'stashed secret\n' });
  git(repo, 'stash');
  const before = fingerprint(repo);
  const session = await begin(repo);
  for (const { referee, work } of [session, await elsewhere(session)]) {
    const tree = await work('echo new > new.txt');
    await referee.prepare({ tree });
    await referee.bash('git branch -f main HEAD; git tag -d v1');
    await referee.prepare({ tree });
    expect(await referee.bash('git describe')).toBe(git(repo, 'describe'));
    expect(await referee.bash('git diff --name-only main')).toBe('mine.txt\nnew.txt\ntheirs.txt');
    expect(await referee.bash('git diff --name-only origin...fëature; git show origin/main:theirs.txt')).toBe(
      'mine.txt\ntheirs',
    );
    expect(await referee.bash('git cat-file --batch --batch-all-objects | tr -dc " -~"; cat .git/config')).not.toMatch(
      /stashed|hunter2|example.invalid/,
    );
  }
  expect(fingerprint(repo)).toEqual(before);
});

test('a repository at a URL has its tags and its branch on origin, in a follow-up and on another machine too', async () => {
  const first = await begin(`file://${project()}`);
  await first.workspaces.removeCheckouts(first.id);
  const { id: sessionId, baseline } = first;
  const next = await begin({ from: { sessionId, baseline, tree: baseline.tree, commit: null, applied: false } });
  for (const { referee } of [resume(first.id, baseline), next, await elsewhere(first)]) {
    await referee.prepare();
    expect(await referee.bash('git describe --abbrev=0; git diff --stat origin/fëature')).toBe('v1');
  }
});

test("history goes back beyond the store's, unless the repository is too large", async () => {
  const repo = longProject(2100);
  const { referee, baseline } = await begin(repo);
  await referee.prepare();
  expect(await referee.bash('git rev-list --count HEAD; git tag | wc -l | tr -d " "; git show v0:a.txt')).toBe(
    '2100\n2100\n0',
  );

  const store = new GitStore(join(dirname(referee.root), '../..'), 'sha1');
  const copy = { folder: scratch('refs'), history: baseline.origin.history, maxWholeKilobytes: 0 };
  const files = await copyRefs(store, await openRepository(repo), copy);
  const reader = put(emptyRepo(), {});
  put(join(reader, '.git'), files);
  writeFileSync(join(reader, '.git/objects/info/alternates'), `${store.objects}\n${copy.folder}/objects\n`);
  git(reader, 'fsck', '--connectivity-only');
  expect([git(reader, 'show', 'v100:a.txt'), git(reader, 'tag', '--list', 'v99')]).toEqual(['100', '']);
});
