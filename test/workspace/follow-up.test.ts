import { expect, test } from 'vitest';
import { filesOf, git, makeRepo, put } from '../support/repo.ts';
import { begin, textOf } from './sessions.ts';

const after = ({ id, baseline }, tree, more = {}) => ({
  sessionId: id,
  baseline,
  tree,
  commit: null,
  applied: false,
  ...more,
});

test('a follow-up builds on the earlier commit, and works once that session is deleted', async () => {
  const repo = put(makeRepo(), { 'notes.txt': 'mine\n' });
  const first = await begin(repo);
  const tree = await first.work('echo two > a.txt');
  const { commit } = await first.deliver(tree);
  await first.workspaces.removeCheckouts(first.id);
  const second = await begin({ repo, from: after(first, tree, { commit }) });
  await first.workspaces.remove(first.id);

  const last = await second.work(
    'test "$(cat a.txt)" = two && git diff --exit-code && git log -p >/dev/null && echo b > b.txt',
  );
  const { branch, limitations } = await second.deliver(last);
  expect(await second.changed(last)).toEqual(['b.txt']);
  expect(git(repo, 'rev-parse', `${branch}^`)).toBe(commit);
  expect(textOf(limitations)).toContain('notes.txt');
  await expect(begin({ repo, from: after(first, tree) })).rejects.toMatchObject({ code: 'repo_not_found' });
});

test('the work of a session that made no commit becomes one before the change', async () => {
  const repo = makeRepo();
  const first = await begin(repo);
  const second = await begin({ repo, from: after(first, await first.work('echo two > a.txt')) });
  const { branch } = await second.deliver(await second.work('touch b.txt'));
  expect(git(repo, 'log', '--format=', '--name-only', `HEAD..${branch}`)).toBe('b.txt\na.txt');
});

test.each(['never', 'before', 'after'])(
  'apply gives the last tree when the earlier change was applied %s the follow-up began',
  async (when) => {
    const repo = makeRepo({ 'a.txt': 'one\n', 'b.txt': 'one\n' });
    const first = await begin(repo);
    const tree = await first.work('echo two | tee a.txt b.txt > c.txt');
    if (when === 'before') await first.apply(tree);
    const second = await begin({ repo, from: after(first, tree, { applied: when === 'before' }) });
    if (when === 'after') await first.apply(tree);
    const third = await begin({ repo, from: after(second, await second.work('echo three > a.txt; echo one > b.txt')) });
    const last = await third.work('touch d.txt');
    for (const _ of ['once', 'again']) {
      expect(await third.apply(last)).toBeNull();
      expect(filesOf(repo)).toEqual(filesOf(third.author.root));
    }
  },
);

test('a follow-up to a review starts from the work that was reviewed', async () => {
  const repo = put(makeRepo(), { 'a.txt': 'one\nflawed\n' });
  const review = await begin({ repo, review: 'uncommitted' });
  const fix = await begin({ repo, from: after(review, review.baseline.startTree) });
  const tree = await fix.work('sed -i s/flawed/fixed/ a.txt');
  const { branch } = await fix.deliver(tree);
  expect(git(repo, 'log', '--format=%s', `HEAD..${branch}`)).toBe('Change it\nUncommitted work');
  expect(await fix.apply(tree)).toBeNull();
  expect(filesOf(repo)).toEqual({ 'a.txt': '644 one\nfixed\n' });
});

test('a review that follows a review sees what the user has made of it', async () => {
  const repo = put(makeRepo(), { 'a.txt': 'flawed\n' });
  const first = await begin({ repo, review: 'uncommitted' });
  put(repo, { 'a.txt': 'fixed\n' });
  const { baseline, text } = await begin({ repo, review: 'uncommitted', from: after(first, first.baseline.startTree) });
  expect(await text(baseline.startTree, 'a.txt')).toBe('fixed\n');
});

test('a follow-up to the review of a plan starts from the repository that it names', async () => {
  const plan = await begin({ review: { text: 'A plan.' } });
  const { baseline, text } = await begin({ repo: makeRepo(), from: after(plan, plan.baseline.startTree) });
  expect(await text(baseline.tree, 'a.txt')).toBe('one\n');
});

test("a review that follows a session is of that session's change, under the earlier rules", async () => {
  const repo = makeRepo();
  const first = await begin(repo);
  const tree = await first.work(`echo '{"setup": ["exit 1"]}' > hubo.json`);
  const { baseline } = await begin({ repo, review: 'uncommitted', from: after(first, tree) });
  expect(baseline).toMatchObject({ tree: first.baseline.tree, startTree: tree });
  expect(baseline.config).toEqual({});
});

test('an untracked file joins the branch only in the follow-up that touches it', async () => {
  const repo = put(makeRepo(), { 'draft.txt': 'draft\n', 'notes.txt': 'private\n' });
  const first = await begin(repo);
  const tree = await first.work('echo two > a.txt');
  const second = await begin({ repo, from: after(first, tree, await first.deliver(tree)) });
  const { branch, limitations } = await second.deliver(await second.work('echo more >> draft.txt'));
  expect(git(repo, 'log', '--format=', '--name-status', `HEAD..${branch}`)).toBe(
    'M\tdraft.txt\nA\tdraft.txt\nM\ta.txt',
  );
  expect(limitations.map(({ kind, paths }) => [kind, ...paths.first])).toEqual([
    ['untracked_files_committed', 'draft.txt'],
    ['untracked_files_left_out', 'notes.txt'],
  ]);
});

const afterApplying = {
  'undid it': [(repo) => git(repo, 'checkout', '--', '.'), { 'a.txt': '644 two\n', 'b.txt': '644 two\n' }],
  'stashed it': [(repo) => git(repo, 'stash', '--include-untracked'), { 'a.txt': '644 two\n', 'c.txt': '644 two\n' }],
  'edited its lines': [(repo) => put(repo, { 'a.txt': 'mine\n' }), { 'a.txt': '644 mine\n' }],
  'took back one file of it': [(repo) => git(repo, 'checkout', '--', 'a.txt'), { 'a.txt': '644 one\n' }],
};

test.each(Object.entries(afterApplying))(
  'a follow-up is applied as the user expects when they applied the earlier change and %s',
  async (_, [act, expected]) => {
    const repo = makeRepo({ 'a.txt': 'one\n', 'b.txt': 'one\n' });
    const first = await begin(repo);
    const tree = await first.work('echo two | tee a.txt b.txt > c.txt');
    await first.apply(tree);
    const second = await begin({ repo, from: after(first, tree, { applied: true }) });
    act(repo);
    expect(await second.apply(await second.work('touch d.txt'))).toBeNull();
    expect(filesOf(repo)).toMatchObject({ ...expected, 'd.txt': '644 ' });
  },
);

test('a follow-up conflicts if the user undid the earlier change and then edited its lines', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'b.txt': 'one\n' });
  const first = await begin(repo);
  const tree = await first.work('echo two | tee a.txt > b.txt');
  await first.apply(tree);
  const second = await begin({ repo, from: after(first, tree, { applied: true }) });
  git(repo, 'checkout', '--', '.');
  const before = filesOf(put(repo, { 'a.txt': 'mine\n' }));
  expect(await second.apply(await second.work('touch d.txt'))).toMatchObject({
    conflict: { kind: 'conflicting_files', paths: { first: ['a.txt'] } },
  });
  expect(filesOf(repo)).toEqual(before);
});
