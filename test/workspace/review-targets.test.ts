import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, emptyRepo, fingerprint, git, makeRepo, put, scratch } from '../support/repo.ts';
import { begin } from './sessions.ts';

const changed = (session) => session.changed(session.baseline.startTree);
const subjects = async ({ workspace }) => (await workspace.commitMessages()).map((text) => text.replace(/^\w+ /, ''));
const PATCH = '--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+patched';

function save(repo, message, files) {
  git(put(repo, files), 'add', '--all');
  git(repo, 'commit', '--quiet', '--message', message);
  return repo;
}

test('a commit is compared with its first parent, or with nothing, and brings its messages', async () => {
  const repo = save(emptyRepo(), 'Root', { 'a.txt': 'one\n', 'hubo.json': '{"criteria": ["own"]}' });
  git(repo, 'switch', '--quiet', '--create', 'side');
  git(save(repo, 'Side\n\nWhy.', { 'side.txt': '' }), 'switch', '--quiet', 'trunk');
  git(save(repo, 'Trunk', { 'trunk.txt': '' }), 'merge', '--quiet', '--message=Merge', 'side');

  const merge = await begin({ repo, review: { commit: 'HEAD' } });
  expect([await changed(merge), await subjects(merge)]).toEqual([['side.txt'], ['Merge', 'Side\n\nWhy.']]);
  const range = await begin({ repo: `file://${repo}`, review: { base: 'trunk~1', head: 'side' } });
  expect(await subjects(range)).toEqual(['Side\n\nWhy.']);
  const root = await begin({ repo, review: { commit: 'HEAD~2' } });
  expect([await changed(root), await subjects(root), root.baseline.config]).toEqual([
    ['a.txt', 'hubo.json'],
    ['Root'],
    {},
  ]);
  await root.referee.prepare();
  expect(await root.referee.bash('git diff --name-only')).toBe('a.txt\nhubo.json');
});

test('the staged changes are the index, without what is only in the working tree', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'gone.txt': 'x\n', 'AGENTS.md': 'Old.' });
  git(put(repo, { 'a.txt': 'staged\n', 'AGENTS.md': 'New.' }), 'add', '--all');
  git(repo, 'rm', '--quiet', 'gone.txt');
  git(put(repo, { 'a.txt': 'unstaged\n', 'later.txt': 'x\n' }), 'add', '--intent-to-add', 'later.txt');
  const before = fingerprint(repo);
  const session = await begin({ repo, review: { staged: true } });
  await session.referee.prepare();
  expect(await session.referee.bash('cat a.txt; git diff --name-only')).toBe('staged\nAGENTS.md\na.txt\ngone.txt');
  expect((await session.workspace.instructions()).texts).toEqual({ 'AGENTS.md': 'Old.' });
  expect(fingerprint(repo)).toEqual(before);

  const first = put(emptyRepo(), { 'a.txt': 'one\n', 'b.txt': '' });
  git(first, 'add', 'a.txt');
  expect(await changed(await begin({ repo: first, review: { staged: true } }))).toEqual(['a.txt']);
});

test('a target that cannot be reviewed says why', async () => {
  const repo = commit(commit(makeRepo(), { 'a.txt': 'two\n' }));
  const shallow = scratch();
  git(shallow, 'clone', '--quiet', '--depth=1', `file://${repo}`, '.');
  for (const [place, review, code, words] of [
    [repo, { commit: 'HEAD' }, 'nothing_to_review', 'changes no file'],
    [repo, { commit: 'absent' }, 'ref_not_found', 'absent'],
    [shallow, { commit: 'HEAD' }, 'ref_not_found', '--deepen'],
    [put(repo, { 'a.txt': 'unstaged\n' }), { staged: true }, 'nothing_to_review', 'git add'],
  ]) {
    await expect(begin({ repo: place, review })).rejects.toMatchObject({
      code,
      message: expect.stringContaining(words),
    });
  }
});

test.each([
  ['applies', 'one\n', 'patched\na.txt'],
  ['is there already', 'patched\n', 'patched\na.txt'],
  ['does not apply', 'other\n', 'other'],
])('a patch that %s', async (_, content, seen) => {
  const { referee } = await begin({ repo: put(makeRepo(), { 'a.txt': content }), review: { patch: PATCH } });
  await referee.prepare();
  expect(await referee.bash('cat a.txt; git diff --name-only')).toBe(seen);
});

test('a follow-up to the review of a patch delivers the patch too', async () => {
  const repo = makeRepo();
  const { id, baseline } = await begin({ repo, review: { patch: PATCH } });
  const from = { sessionId: id, baseline, tree: baseline.startTree, commit: null, applied: false };
  const fix = await begin({ repo, from });
  const tree = await fix.work('echo fix > b.txt');
  expect(git(repo, 'show', `${(await fix.deliver(tree)).branch}:a.txt`)).toBe('patched');
  expect([await fix.apply(tree), readFileSync(join(repo, 'a.txt'), 'utf8')]).toEqual([null, 'patched\n']);
});

test.each(['HEAD', 'HEAD^{tree}', 'HEAD:a.txt'])('%s is missing for a moment, as during a gc', async (revision) => {
  const repo = makeRepo();
  const [head, id] = git(repo, 'rev-parse', 'HEAD', revision).split('\n');
  const object = join(repo, '.git/objects', id.slice(0, 2), id.slice(2));
  renameSync(object, `${repo}/.git/away`);
  let tries = 0;
  // This is asked once in each try, after the repository has been opened.
  const mayUse = async () => {
    if (++tries === 2) renameSync(`${repo}/.git/away`, object);
    return true;
  };
  const session = await begin(repo, { mayUse });
  expect([tries, session.baseline.origin.history]).toEqual([2, [head]]);
  expect(await session.text(session.baseline.tree, 'a.txt')).toBe('one\n');
});
