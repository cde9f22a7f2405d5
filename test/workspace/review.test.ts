import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commit, emptyRepo, filesOf, git, makeRepo, put, scratch } from '../support/repo.ts';
import { begin, textOf } from './sessions.ts';

const changedLines = async ({ workspace, baseline }) =>
  (await workspace.patches(baseline.tree, baseline.startTree)).flatMap(({ patch }) =>
    patch.match(/^[+-](?![+-]{2}).*/gm),
  );

function branched() {
  const repo = makeRepo({ 'a.txt': 'one\n', 'hubo.json': '{"criteria": ["old"]}', 'AGENTS.md': 'Old rules.' });
  git(repo, 'switch', '--quiet', '--create', 'feature');
  commit(repo, { 'a.txt': 'two\n' });
  git(repo, 'switch', '--quiet', 'trunk');
  git(commit(repo, { 'later.txt': 'later\n' }), 'switch', '--quiet', 'feature');
  return repo;
}

test('the uncommitted changes are those since HEAD, staged or not, and git diff shows them', async () => {
  const repo = makeRepo();
  git(put(repo, { 'a.txt': 'staged\n' }), 'add', 'a.txt');
  const session = await begin({
    repo: put(repo, { 'a.txt': 'staged\nmore\n', 'b.txt': 'new\n' }),
    review: 'uncommitted',
  });
  expect(await changedLines(session)).toEqual(['-one', '+staged', '+more', '+new']);
  await session.referee.prepare();
  expect(await session.referee.bash('git diff --name-only; git rev-parse HEAD')).toBe(
    `a.txt\nb.txt\n${git(repo, 'rev-parse', 'HEAD')}`,
  );
});

test('converted line ends, a submodule and a sparse checkout are no uncommitted change', async () => {
  const repo = emptyRepo();
  git(repo, 'config', 'core.autocrlf', 'true');
  git(repo, 'submodule', 'add', '--quiet', makeRepo({ 'lib.txt': 'library\n' }), 'lib');
  commit(repo, { 'a.txt': '1\r\n2\r\n', 'b.txt': 'same\r\n', 'out/c.txt': 'c\r\n' });
  git(repo, 'sparse-checkout', 'set', '--skip-checks', 'lib');
  await expect(begin({ repo, review: 'uncommitted' })).rejects.toMatchObject({ code: 'nothing_to_review' });
  put(repo, { 'a.txt': '1\r\ntwo\r\n', 'lib/lib.txt': 'edited\n' });
  expect(await changedLines(await begin({ repo, review: 'uncommitted' }))).toEqual([
    '-2',
    '+two',
    '-library',
    '+edited',
  ]);
});

test('in a repository with no commit, every file is an uncommitted change', async () => {
  expect(
    await changedLines(await begin({ repo: put(emptyRepo(), { 'a.txt': 'one\n' }), review: 'uncommitted' })),
  ).toEqual(['+one']);
});

test('a branch is reviewed from its merge base, without what is uncommitted', async () => {
  const repo = put(branched(), { 'a.txt': 'dirty\n' });
  for (const source of [
    { repo, review: { base: 'trunk' } },
    { repo, review: { base: 'trunk', head: 'feature' } },
    { repo: `file://${repo}`, review: { base: 'trunk' }, ref: 'feature' },
  ]) {
    expect(await changedLines(await begin(source))).toEqual(['-one', '+two']);
  }
});

test('the change under review cannot alter its own hubo.json or instructions', async () => {
  const rules = { 'hubo.json': '{"criteria": ["new"]}', 'AGENTS.md': 'New rules.' };
  const dirty = put(branched(), rules);
  for (const [repo, review] of [
    [dirty, 'uncommitted'],
    [dirty, { paths: ['.'] }],
    [dirty, { text: 'A plan.' }],
    [commit(branched(), rules), { base: 'trunk' }],
  ]) {
    const { baseline, workspace } = await begin({ repo, review });
    expect([baseline.config, (await workspace.instructions()).texts]).toEqual([
      { criteria: ['old'] },
      { 'AGENTS.md': 'Old rules.' },
    ]);
  }
});

test('paths are reviewed as they stand, and one that matches nothing is named', async () => {
  const repo = put(makeRepo({ 'src/a.js': 'old', 'b.js': '' }), { 'src/a.js': 'new' });
  const paths = [join(repo, 'src'), 'typo'];
  const { baseline, workspace, text } = await begin({ repo, review: { paths } });
  expect(baseline.startTree).toBe(baseline.tree);
  expect([await workspace.files(baseline.tree, paths), await text(baseline.tree, 'src/a.js')]).toEqual([
    ['src/a.js'],
    'new',
  ]);
  expect(textOf(baseline.limitations)).toContain('typo');
});

test('a patch or a text gets the repository to look at, or an empty checkout', async () => {
  for (const [repo, files] of [
    [makeRepo(), { 'a.txt': '644 one\n' }],
    [undefined, {}],
  ]) {
    const { referee, baseline } = await begin({ repo, review: { patch: '--- a/x\n+++ b/x\n' } });
    await referee.prepare();
    expect([filesOf(referee.root), await referee.bash('git status --short')]).toEqual([files, '']);
    expect(await referee.snapshot()).toBe(baseline.tree);
  }
});

test('an empty target or a base that cannot be found is refused', async () => {
  const repo = branched();
  git(repo, 'branch', 'unrelated', git(repo, 'commit-tree', '-m', 'Root', 'HEAD^{tree}'));
  const shallow = scratch();
  git(shallow, 'clone', '--quiet', '--depth=1', '--no-single-branch', `file://${repo}`, '.');
  for (const [source, code, text] of [
    [{ repo, review: 'uncommitted' }, 'nothing_to_review', 'no uncommitted'],
    [{ repo: emptyRepo(), review: 'uncommitted' }, 'nothing_to_review', 'no uncommitted'],
    [{ repo, review: { base: 'feature' } }, 'nothing_to_review', 'merge base'],
    [{ repo, review: { paths: ['missing', '../a.txt'] } }, 'nothing_to_review', 'missing'],
    [{ review: { text: ' \n' } }, 'nothing_to_review', 'blank'],
    [{ repo, review: { patch: '' } }, 'nothing_to_review', 'blank'],
    [{ repo, review: { base: 'main' } }, 'ref_not_found', 'main'],
    [{ repo, review: { base: 'trunk', head: 'nowhere' } }, 'ref_not_found', 'nowhere'],
    [{ repo, review: { base: 'unrelated' } }, 'ref_not_found', 'no merge base'],
    [{ repo: shallow, review: { base: 'origin/trunk' } }, 'ref_not_found', '--unshallow'],
  ]) {
    await expect(begin(source)).rejects.toMatchObject({ code, message: expect.stringContaining(text) });
  }
});
