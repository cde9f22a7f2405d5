import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { commit, emptyRepo, git, gitBytes, makeRepo, put, scratch } from '../support/repo.ts';
import { asStored, begin, textOf } from './sessions.ts';

afterEach(() => vi.unstubAllEnvs());

const blob = (repo, name) => gitBytes(repo, ['cat-file', 'blob', name]).toString();

async function deliver(repo, command = 'echo two > a.txt') {
  const session = await begin(repo);
  const tree = await session.work(command);
  return { ...(await session.deliver(tree)), tree, session };
}

test("the branch is one commit on HEAD, in the user's name, whose tree is the snapshot", async () => {
  const repo = makeRepo();
  git(repo, 'config', 'user.name', 'Owner');
  const { branch, tree, session, limitations } = await deliver(repo);
  expect([branch, limitations]).toEqual([`hubo/${session.id}`, []]);
  expect(git(repo, 'show', '--no-patch', '--format=%T %P %an %s', branch)).toBe(
    `${tree} ${git(repo, 'rev-parse', 'HEAD')} Owner Change it`,
  );
});

test("with no user name, the commit is Hubo's", async () => {
  for (const name of ['HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, scratch());
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  const repo = makeRepo();
  expect(git(repo, 'show', '--no-patch', '--format=%an', (await deliver(repo)).branch)).toBe('Hubo');
});

const hasObject = (repo, content) =>
  git(repo, 'cat-file', '--batch-all-objects', '--batch-check').includes(
    gitBytes(repo, ['hash-object', '--stdin'], content).toString().trim(),
  );
const about = (kind, ...first) => ({ kind, paths: { first, count: first.length } });

test('uncommitted work is one commit before the change, with only the untracked files that it touches', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'b.txt': 'b\n', 'local.ini': 'shared\n' });
  git(repo, 'rm', '--quiet', '--cached', 'local.ini');
  put(repo, { 'b.txt': 'edited\n', 'draft.txt': 'draft\n', 'notes.txt': 'private\n', 'local.ini': 'secret\n' });
  const { branch, limitations } = await deliver(repo, 'echo more >> draft.txt');
  expect(git(repo, 'rev-parse', `${branch}~2`)).toBe(git(repo, 'rev-parse', 'HEAD'));
  expect(git(repo, 'diff', '--name-status', 'HEAD', `${branch}^`)).toBe('M\tb.txt\nA\tdraft.txt\nD\tlocal.ini');
  expect(git(repo, 'diff', '--numstat', `${branch}^`, branch)).toBe('1\t0\tdraft.txt');
  expect(['draft\n', 'private\n', 'secret\n'].map((text) => hasObject(repo, text))).toEqual([true, false, false]);
  expect(limitations).toEqual([
    about('untracked_files_committed', 'draft.txt'),
    about('untracked_files_left_out', 'local.ini', 'notes.txt'),
  ]);
  expect(textOf(limitations)).toMatch(/clone of it lacks them: local.ini, notes.txt/);
});

test('an untracked file is not sent to Git LFS, and does not stop the branch if a filter would encrypt it', async () => {
  for (const filter of ['lfs', 'git-crypt']) {
    const repo = put(filtered(filter, 'cat'), { 'private.bin': 'private\n' });
    const { branch, limitations } = await deliver(repo);
    expect(git(repo, 'diff-tree', '--name-only', 'HEAD', branch)).toBe('a.txt');
    expect(limitations).toEqual([about('untracked_files_left_out', 'private.bin')]);
    expect(existsSync(join(repo, '.git/lfs'))).toBe(false);
  }
});

test('an untracked attributes file still keeps what it encrypts off the branch', async () => {
  const repo = put(makeRepo(), { '.gitattributes': '*.txt filter=git-crypt\n' });
  git(repo, 'config', 'filter.git-crypt.clean', 'cat');
  expect((await deliver(repo)).branch).toBeNull();
});

test('a change that only deletes an untracked file does not publish it', async () => {
  const repo = put(makeRepo(), { 'notes.txt': 'private\n' });
  expect([(await deliver(repo, 'rm notes.txt')).branch, hasObject(repo, 'private\n')]).toEqual([null, false]);
});

test('sessions begin and deliver while the user amends and prunes without a pause', async () => {
  const repo = makeRepo();
  const churn = `git config user.name U; git config user.email u@example.test; n=0
    until test -e .git/stop; do
      n=$((n + 1)); git commit --quiet --amend --no-verify --no-gpg-sign --message=$n
      git reflog expire --expire=now --all; git gc --quiet --prune=now
    done; true`;
  const user = execa('sh', ['-c', churn], { cwd: repo });
  const branches = [];
  try {
    for (let n = 0; n < 12; n++) {
      const { branch, limitations } = await deliver(repo, `echo ${n} > a.txt`);
      expect(limitations).toEqual([]);
      branches.push(branch);
    }
  } finally {
    put(repo, { '.git/stop': '' });
    await user;
  }
  git(repo, 'fsck', '--no-dangling');
  expect(branches.map((branch) => blob(repo, `${branch}:a.txt`))).toEqual(branches.map((_, n) => `${n}\n`));
  expect(readdirSync(join(repo, '.git/objects/pack')).filter((name) => name.endsWith('.keep'))).toEqual([]);
});

test("another repository at the same path does not get the first one's history", async () => {
  const repo = makeRepo();
  const session = await begin(repo);
  const tree = await session.work('echo two > a.txt');
  rmSync(join(repo, '.git'), { recursive: true });
  commit(emptyRepo(repo), { 'other.txt': 'other\n' });
  expect(await session.deliver(tree)).toMatchObject({
    branch: null,
    limitations: [{ cause: { kind: 'another_repository' } }],
  });
});

test('no change needs no branch', async () => {
  const { workspace, baseline } = await begin(makeRepo());
  expect(await workspace.planBranch(baseline.tree, 'Nothing')).toBeNull();
});

const habits = {
  autocrlf: (repo) => git(repo, 'config', 'core.autocrlf', 'true'),
  'an eol attribute': (repo) => put(repo, { '.gitattributes': '*.txt text eol=crlf\n' }),
  'attributes outside the tree': (repo) => put(repo, { '.git/info/attributes': '*.txt text\n' }),
  'text=auto over files committed with CRLF': (repo) =>
    put(commit(repo, { 'a.txt': 'old\r\n' }), { '.gitattributes': '* text=auto\n' }),
  'a disk with no executable bit': (repo) => git(repo, 'config', 'core.fileMode', 'false'),
};

test.each(Object.entries(habits))('with %s, both commits are what the user would have made', async (_, adopt) => {
  const repo = emptyRepo();
  adopt(repo);
  commit(repo, { 'a.txt': 'one\r\n', 'same.txt': 'same\r\n', 'saved.txt': 'saved\r\n', 'dirty.txt': 'old\r\n' });
  put(repo, { 'saved.txt': 'saved\r\n', 'dirty.txt': 'new\r\n' });
  for (const name of ['a.txt', 'same.txt']) chmodSync(join(repo, name), 0o755);
  const { branch } = await deliver(repo, "printf 'two\\r\\n' | tee a.txt > new.txt");
  expect(git(repo, 'rev-parse', `${branch}^^{tree}`)).toBe(git(commit(repo), 'rev-parse', 'HEAD^{tree}'));
  commit(repo, { 'a.txt': 'two\r\n', 'new.txt': 'two\r\n' });
  expect(git(repo, 'rev-parse', `${branch}^{tree}`)).toBe(git(repo, 'rev-parse', 'HEAD^{tree}'));
});

test.each([
  ['input', ['line_ends_normalised']],
  ['true', []],
])('with autocrlf=%s, line ends that a clone would not bring back give %j', async (value, kinds) => {
  const repo = makeRepo();
  git(repo, 'config', 'core.autocrlf', value);
  const { limitations } = await deliver(repo, "printf 'two\\r\\n' > new.txt");
  expect(limitations.map(({ kind }) => kind)).toEqual(kinds);
});

test("a file's encoding and ident are converted, and one that is not in its encoding is kept as it is", async () => {
  const repo = makeRepo({ '.gitattributes': '*.ps1 working-tree-encoding=UTF-16\n*.c ident\n' });
  const { branch } = await deliver(
    repo,
    `printf '\\377\\376h\\0i\\0' > a.ps1; printf odd > b.ps1; printf '$Id: 1 $' > c.c`,
  );
  expect(['a.ps1', 'b.ps1', 'c.c'].map((path) => blob(repo, `${branch}:${path}`))).toEqual(['hi', 'odd', '$Id$']);
});

function filtered(name, clean) {
  const repo = emptyRepo();
  git(repo, 'config', `filter.${name}.clean`, clean);
  commit(repo, { '.gitattributes': `*.bin filter=${name}\n`, 'a.txt': 'one\n', 'data.bin': 'content\n' });
  git(repo, 'config', `filter.${name}.clean`, 'no-such-program');
  git(repo, 'config', `filter.${name}.required`, 'true');
  return repo;
}

test('the roles see a filtered file as the user does, and it keeps its blob although the filter is missing', async () => {
  const repo = filtered('upper', 'tr a-z A-Z');
  const { branch, session, limitations } = await deliver(repo);
  expect(await session.author.bash('cat data.bin')).toBe('content');
  expect([git(repo, 'diff-tree', '--name-only', 'HEAD', branch), limitations]).toEqual(['a.txt', []]);
});

test('a changed Git LFS file is delivered as a pointer, with its content where Git LFS looks', async () => {
  const repo = filtered('lfs', 'cat');
  const { branch } = await deliver(repo, 'echo changed > data.bin');
  const hash = createHash('sha256').update('changed\n').digest('hex');
  expect(blob(repo, `${branch}:data.bin`)).toBe(
    `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize 8\n`,
  );
  expect(readFileSync(join(repo, '.git/lfs/objects', hash.slice(0, 2), hash.slice(2, 4), hash), 'utf8')).toBe(
    'changed\n',
  );
});

test('a file that the user encrypts never reaches their repository in plain text', async () => {
  const repo = filtered('git-crypt', 'tr a-z n-za-m');
  const objects = git(repo, 'count-objects');
  const { branch, limitations } = await deliver(repo, 'echo secret > data.bin');
  expect([branch, git(repo, 'count-objects')]).toEqual([null, objects]);
  expect(textOf(limitations)).toMatch(/plain text.*data\.bin/);
});

test('a submodule stays a link, and a change inside it is named', async () => {
  const repo = makeRepo();
  git(repo, 'submodule', 'add', '--quiet', makeRepo({ 'lib.txt': 'library\n' }), 'lib');
  commit(repo);
  const both = await deliver(repo, 'echo two | tee a.txt > lib/lib.txt');
  expect(git(repo, 'diff', '--name-only', 'HEAD', both.branch)).toBe('a.txt');
  expect(textOf(both.limitations)).toContain('lib/lib.txt');
  const inside = await deliver(repo, 'echo two > lib/lib.txt');
  expect([inside.branch, textOf(inside.limitations)]).toEqual([null, expect.stringContaining('lib/lib.txt')]);
});

test('a branch named hubo leads to another name', async () => {
  const repo = makeRepo();
  git(repo, 'branch', 'hubo');
  const { branch, session, limitations } = await deliver(repo);
  expect(blob(repo, `${branch}:a.txt`)).toBe('two\n');
  expect(textOf(limitations)).toContain(`hubo-${session.id}`);
});

test('making the branch again gets past a stale lock, and never moves it back', async () => {
  const repo = makeRepo();
  const { workspace, work, id } = await begin(repo);
  const plan = asStored(await workspace.planBranch(await work('echo two > a.txt'), 'Change it'));
  put(repo, { [`.git/refs/heads/hubo/${id}.lock`]: '' });
  const made = await workspace.makeBranch(plan);
  git(repo, 'switch', '--quiet', made.branch);
  const tip = git(commit(repo, { 'b.txt': 'b\n' }), 'rev-parse', 'HEAD');
  expect(await workspace.makeBranch(plan)).toEqual(made);
  expect(git(repo, 'rev-parse', made.branch)).toBe(tip);
});

test('the branch is whole although the user rewrote and pruned their history meanwhile', async () => {
  const repo = commit(makeRepo(), { 'b.txt': 'b\n' });
  const session = await begin(repo);
  git(repo, 'reset', '--quiet', '--hard', 'HEAD~1');
  git(repo, 'reflog', 'expire', '--expire=now', '--all');
  git(repo, 'gc', '--quiet', '--prune=now');
  const { branch } = await session.deliver(await session.work('echo two > a.txt'));
  expect(blob(repo, `${branch}:b.txt`)).toBe('b\n');
  git(repo, 'fsck', '--no-dangling');
});

test('a long history is in the checkouts, and behind the branch', async () => {
  const repo = makeRepo();
  const step = 'commit refs/heads/trunk\ncommitter Test <test@example.test> 1 +0000\ndata 0\n';
  gitBytes(repo, ['fast-import', '--quiet'], `${step}from trunk^0\n${step.repeat(1100)}`);
  const { branch, session } = await deliver(repo);
  expect(await session.author.bash('git rev-list --count HEAD')).toBe('1102');
  expect(git(repo, 'rev-list', '--count', branch)).toBe('1103');
});

test('a repository that is gone gives a limitation, and one around it gets no branch', async () => {
  const outer = put(makeRepo(), { 'inner/a.txt': 'one\n' });
  const repo = commit(emptyRepo(join(outer, 'inner')));
  const session = await begin(repo);
  const tree = await session.work('echo two > a.txt');
  rmSync(join(repo, '.git'), { recursive: true });
  expect(await session.deliver(tree)).toMatchObject({
    branch: null,
    limitations: [{ kind: 'no_branch', cause: { kind: 'repository_gone', location: repo } }],
  });
  expect(git(outer, 'branch', '--list', 'hubo/*')).toBe('');
});

test.each(['--assume-unchanged', '--skip-worktree'])(
  'edits that %s hides reach the roles, and never the branch',
  async (flag) => {
    const repo = makeRepo({ 'a.txt': 'one\n', 'local.ini': 'password=\n\n\nport=1\n' });
    git(repo, 'update-index', flag, 'local.ini');
    put(repo, { 'local.ini': 'password=mine\n\n\nport=1\n' });
    const deliver = async (command) => {
      const session = await begin(repo);
      return session.deliver(await session.work(command));
    };

    const { branch, limitations } = await deliver('grep -q mine local.ini && sed -i s/port=1/port=2/ local.ini');
    expect(git(repo, 'rev-parse', `${branch}^`)).toBe(git(repo, 'rev-parse', 'HEAD'));
    expect(git(repo, 'show', `${branch}:local.ini`)).toBe('password=\n\n\nport=2');
    expect(textOf(limitations)).toContain('local.ini');

    const entangled = await deliver('sed -i s/password/secret/ local.ini');
    expect(entangled).toMatchObject({
      branch: null,
      limitations: [
        { kind: 'no_branch', cause: { refusals: [{ kind: 'exposes_hidden_edits', paths: { first: ['local.ini'] } }] } },
      ],
    });
  },
);

test('a new file that replaces one outside the sparse checkout is named', async () => {
  const repo = makeRepo({ 'in/a.txt': 'one\n', 'out/b.txt': 'committed\n' });
  git(repo, 'sparse-checkout', 'set', 'in');
  const session = await begin(repo);
  const { limitations } = await session.deliver(await session.work('mkdir out; touch out/b.txt out/c.txt'));
  expect(limitations).toEqual([{ kind: 'unseen_files_replaced', paths: { first: ['out/b.txt'], count: 1 } }]);
});
